"""The first rung for two dialects and two databases: run both queries, and compare all their rows."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from sqlverdict.compare.rules import Rule
from sqlverdict.compare.spool import Shelf
from sqlverdict.engines import Engine
from sqlverdict.equivalence.diff.answers import Answer, Fetcher
from sqlverdict.equivalence.diff.report import Difference, DifferenceKind
from sqlverdict.equivalence.diff.results import ResultComparison, as_difference, beside, other_width
from sqlverdict.equivalence.diff.side import Side
from sqlverdict.errors import ComparisonLimitError, QueryError, QueryLimitError
from sqlverdict.markup.text import counted
from sqlverdict.sql.query import Query

# A result far longer than the old one is wrong. Fetch enough of it to say how.
_ROWS_WORTH_EXPLAINING = 20_000


class DoesNotRunError(Exception):
    """A query fails as written, on an engine of its own dialect."""

    def __init__(self, side: str, cause: Exception | str) -> None:
        super().__init__(str(cause))
        self.side, self.cause = side, cause


@dataclass(slots=True)
class Seen:
    """What the data showed."""

    executed: bool = False
    as_written: bool = False
    difference: Difference | None = None
    agreeing_rows: int | None = None
    """None unless the results were found to agree."""
    is_whole: bool = True
    obstacle: str | None = None
    """The limit that stopped the comparison."""
    notes: list[str] = field(default_factory=list)


class _Run(NamedTuple):
    query: Query
    fetch: Fetcher
    answer: Answer


def compare_on_data(
    old: Side, new: Side, engines: tuple[Engine, Engine], rule: Rule, sample_rows: int | None
) -> Seen:
    """Raises DoesNotRunError, and DatabaseUnavailableError."""
    with Shelf() as shelf:
        trial = _Trial(shelf, rule, sample_rows)
        try:
            trial.run(old, new, engines)
        except ComparisonLimitError as error:
            trial.seen.obstacle = f"the comparison could not be finished: {error}"
        except MemoryError:
            trial.seen.obstacle = "the comparison ran out of memory"
        return trial.seen


class _Trial:
    def __init__(self, shelf: Shelf, rule: Rule, sample_rows: int | None) -> None:
        self._shelf, self._rule, self._sample_rows = shelf, rule, sample_rows
        self._now = datetime.now(UTC)
        self.seen = Seen()

    def run(self, old: Side, new: Side, engines: tuple[Engine, Engine]) -> None:
        seen = self.seen
        before = self._fetch(old, engines[0], self._sample_rows)
        if seen.obstacle:
            return
        at_most = self._sample_rows if before else 1
        if before and at_most is None and self._rule.counts_repeats:
            at_most = max(2 * len(before.answer.rows), _ROWS_WORTH_EXPLAINING)
        is_same_run = engines[0] is engines[1] and (old.query.sql, old.query.dialect) == (
            new.query.sql,
            new.query.dialect,
        )
        after = before if is_same_run else self._fetch(new, engines[1], at_most)
        if before is None or after is None:
            return
        seen.executed = True
        seen.as_written = all(
            side.query.dialect == e.dialect for side, e in zip((old, new), engines, strict=True)
        )
        expected, actual = before.answer, after.answer
        if not self._rule.widths_fit(expected.result(1), actual.result(1)) and (
            expected.truncated or actual.truncated
        ):
            seen.difference = as_difference(other_width(expected, actual))
        elif expected.truncated or actual.truncated:
            self._compare_starts(before, actual)
        elif is_same_run:
            seen.agreeing_rows = len(expected.rows)
        else:
            self._compare(before, actual)
        is_of_rows = seen.difference is not None and seen.difference.kind is not DifferenceKind.PROJECTION
        if is_of_rows and old.is_unpredictable:
            seen.difference = None
            seen.notes.append(
                "The results differ, but the old query's answer depends on chance or on the clock."
            )

    def _compare(self, before: _Run, actual: Answer) -> None:
        comparison = ResultComparison(before.query, before.fetch, self._rule)
        try:
            self.seen.difference = comparison.difference(before.answer, actual)
        except QueryError as error:
            self.seen.obstacle = (
                f"the results differ, but a second look at the old query's ties failed: {error}"
            )
            return
        if self.seen.difference is None:
            self.seen.agreeing_rows = len(actual.rows)
        if comparison.chose_other_rows:
            self.seen.notes.append(
                "The queries keep different rows at a LIMIT that leaves the choice to the engine. "
                "Either choice is valid."
            )

    def _compare_starts(self, before: _Run, actual: Answer) -> None:
        """Where a result was cut short, only its length can be held against it."""
        seen, expected = self.seen, before.answer
        if expected.truncated != actual.truncated and self._rule.counts_repeats:
            old, new = ("more than " * answer.truncated for answer in (expected, actual))
            summary = (
                f"{new}{counted(len(actual.rows), 'row')} where the reference has {old}{len(expected.rows):,}"
            )
            seen.difference = as_difference(beside(expected, actual, summary), DifferenceKind.ROWCOUNT)
            return
        seen.is_whole = False
        note = f"Only the first {counted(self._sample_rows or 0, 'row')} of each result were compared"
        if ResultComparison(before.query, before.fetch, self._rule).bag_diff(expected, actual) is None:
            seen.agreeing_rows = len(actual.rows)
            seen.notes.append(f"{note}.")
        else:
            seen.notes.append(f"{note}. They differ, which shows nothing: the rest may make up for it.")

    def _fetch(self, side: Side, engine: Engine, at_most: int | None) -> _Run | None:
        fetch, notes = Fetcher(engine, self._shelf, side.name), self.seen.notes
        is_transpiled = side.query.dialect != engine.dialect

        def run(query: Query) -> _Run:
            spoken = side.spoken_by(engine, query)
            answer = fetch(spoken, at_most)
            if is_transpiled:
                notes.append(
                    f"The {side.name} query was transpiled from {query.dialect} to {engine.dialect} "
                    "to run on the data."
                )
            return _Run(spoken, fetch, answer)

        try:
            if side.query.volatility.clock_reads:
                try:
                    return run(side.query.at_instant(self._now))
                except QueryLimitError:
                    raise
                except QueryError:
                    pass  # a stopped clock has another type here and there
            return run(side.query)
        except QueryLimitError as error:
            self.seen.obstacle = f"the {side.name} query passed a limit: {error}"
        except QueryError as error:
            if not is_transpiled:
                raise DoesNotRunError(side.name, error) from None
            cause = " ".join(str(error).partition("\n\n")[0].split()).rstrip(".")
            notes.append(f"The {side.name} query did not run on {engine.dialect}: {cause}.")
        return None
