"""The default rule for "the same answer", and the interface that the benchmarks' rules share with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlverdict.compare.bags import equal_bags
from sqlverdict.compare.cells import Tolerance, result_columns
from sqlverdict.compare.columns import ColumnMatcher
from sqlverdict.compare.diff import Explainer, ResultDiff, width_of
from sqlverdict.compare.options import CompareOptions
from sqlverdict.compare.ties import Ranking
from sqlverdict.engines import Result, Row
from sqlverdict.sql.query import Query

_DEFAULTS = CompareOptions()


@dataclass(slots=True)
class Memo:
    """Carries the work of `same` over to `explain`, for the same two results."""

    matcher: ColumnMatcher | None = None


class Rule:
    """Bags of rows, one column mapping for all rows, and order only where the reference orders."""

    version = 1
    """Raised when the rule's meaning changes, so that stored scores stay comparable."""
    is_benchmark = False
    """A benchmark's rule takes text and results as they come: no extraction, no grace for ties."""
    counts_repeats = True

    def __init__(self, name: str, options: CompareOptions = _DEFAULTS) -> None:
        self.name, self.options = name, options
        chosen = options.rel_tol > _DEFAULTS.rel_tol or options.abs_tol > _DEFAULTS.abs_tol
        self.tolerance = Tolerance(options.rel_tol, options.abs_tol, covers_decimals=chosen)

    def describe(self) -> dict[str, Any]:
        return {"name": self.name, "version": self.version, **asdict(self.options)}

    def prepare(self, sql: str, dialect: str, *, is_candidate: bool) -> str:
        """The text that is run."""
        return sql

    def requires_order(self, reference: Query) -> bool:
        return reference.is_sorted

    def same(self, expected: Result, actual: Result, ordered: bool, memo: Memo | None = None) -> bool:
        """Equal as they stand, with no allowance for ties."""
        if len(expected.rows) != len(actual.rows) or not self.widths_fit(expected, actual):
            return False
        if expected.rows == actual.rows:
            return True
        if not ordered and _is_shuffled_copy(expected.rows, actual.rows):
            return True
        places = range(len(actual.rows))
        return self._maps(expected, actual, (places, places) if ordered else None, memo)

    def same_but_for_noise(self, expected: Result, actual: Result, ordered: bool) -> bool:
        """What a witness must refute. The last digits of a float are no evidence, under any rule."""
        return self.same(expected, actual, ordered)

    def fits(self, ranking: Ranking, expected: Result, actual: Result) -> bool:
        """Is this one of the reference's valid answers?"""
        if len(actual.rows) != len(ranking.places) or not self.widths_fit(expected, actual):
            return False
        offered = replace(expected, rows=ranking.rows)
        return not actual.rows or self._maps(offered, actual, (ranking.row_ranks, ranking.places))

    def is_drawn_from(self, offered: Result, actual: Result) -> bool:
        """Does each actual row find an offered one of its own?"""
        return self.widths_fit(offered, actual) and (not actual.rows or self._maps(offered, actual, None))

    def explain(
        self, expected: Result, actual: Result, ranking: Ranking | None = None, memo: Memo | None = None
    ) -> ResultDiff:
        return Explainer(expected, actual, self.tolerance, memo.matcher if memo else None).explain(
            by_position=self.options.strict_column_order,
            allow_extra=self.options.allow_extra_columns,
            ranking=ranking,
        )

    def widths_fit(self, expected: Result, actual: Result) -> bool:
        wanted, given = width_of(expected), width_of(actual)
        if wanted is None or given is None:
            return True
        return given >= wanted if self.options.allow_extra_columns else given == wanted

    def _maps(
        self,
        expected: Result,
        actual: Result,
        ranks: tuple[Sequence[int], Sequence[int]] | None,
        memo: Memo | None = None,
    ) -> bool:
        matcher = ColumnMatcher(*result_columns(expected, actual), self.tolerance, ranks)
        if memo is not None and ranks is None:
            memo.matcher = matcher
        return matcher.find(keep_order=self.options.strict_column_order) is not None


def _is_shuffled_copy(expected: list[Row], actual: list[Row]) -> bool:
    """The common case, at the speed of a dict. Two rows are looked up first, to spare a hopeless pass."""
    try:
        return actual[0] in expected and actual[-1] in expected and equal_bags(expected, actual)
    except TypeError:  # lists and structs cannot be hashed
        return False
