"""Hold the new query's whole result against the old one's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from sqlverdict.compare import streaming
from sqlverdict.compare.diff import SAMPLE_ROWS, ResultDiff, rows_summary, side_by_side
from sqlverdict.compare.display import json_rows
from sqlverdict.compare.rules import Rule
from sqlverdict.compare.spool import Spool
from sqlverdict.engines import Row
from sqlverdict.equivalence.diff.answers import Answer, Fetcher
from sqlverdict.equivalence.diff.report import Difference, DifferenceKind, DifferenceSeverity
from sqlverdict.equivalence.tie_probe import TieProbe
from sqlverdict.errors import ComparisonLimitError, QueryError, QueryLimitError
from sqlverdict.limits import DEFAULT_LIMITS
from sqlverdict.markup.text import counted
from sqlverdict.sql.ordering import Block
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase

_FIRST_MARGIN = 256
_REORDERED = "the same rows in another order"


class ResultComparison:
    def __init__(self, old: Query, fetch_old: Fetcher, rule: Rule) -> None:
        self._old, self._fetch, self._rule = old, fetch_old, rule
        self.chose_other_rows = False
        """The results differ as they stand, but only in rows that a LIMIT leaves to the engine."""

    def difference(self, expected: Answer, actual: Answer) -> Difference | None:
        """Neither is truncated. Raises ComparisonLimitError, or QueryError if a second look at ties fails."""
        unordered = self.bag_diff(expected, actual)
        if unordered is None:
            if not self._rule.requires_order(self._old) or len(actual.rows) < 2:
                return None
            misplaced = self._order_diff(expected, actual)
            if misplaced is None or (not self._rule.is_benchmark and self._is_valid(expected, actual)):
                return None
            return as_difference(misplaced, DifferenceKind.ORDER)
        has_a_cut = any(block.cut for block in self._old.blocks)
        if has_a_cut and not self._rule.is_benchmark and self._is_valid(expected, actual):
            self.chose_other_rows = True
            return None
        return as_difference(unordered)

    def bag_diff(self, expected: Answer, actual: Answer) -> ResultDiff | None:
        self._progress()
        rule = self._rule
        if _are_small(expected, actual):
            return self._in_memory(expected, actual)
        if not rule.widths_fit(expected.result(1), actual.result(1)):
            return other_width(expected, actual)
        left, right = expected.rows, self._leading_columns(actual, expected.width)
        if not rule.counts_repeats:
            left, right = (streaming.distinct_rows(rows, self._progress) for rows in (left, right))
        missing, extra = self._unpaired(left, right, expected, actual)
        if not missing and not extra:
            return None
        if not rule.options.strict_column_order and len(left) == len(right) and actual.width != 1:
            self._require_room(expected, actual)
            return self._in_memory(expected, actual)
        return ResultDiff(
            summary=rows_summary(len(left), len(right), len(missing), len(extra)),
            expected_columns=expected.columns,
            actual_columns=actual.columns,
            expected_row_count=len(left),
            actual_row_count=len(right),
            missing_row_count=len(missing),
            extra_row_count=len(extra),
            missing_rows=tuple(missing.first(SAMPLE_ROWS)),
            extra_rows=tuple(extra.first(SAMPLE_ROWS)),
        )

    def _in_memory(self, expected: Answer, actual: Answer) -> ResultDiff | None:
        results = expected.result(), actual.result()
        return None if self._rule.same(*results, ordered=False) else self._rule.explain(*results)

    def _require_room(self, expected: Answer, actual: Answer) -> None:
        limit = self._fetch.engine.limits.max_rows
        if max(len(expected.rows), len(actual.rows)) > limit:
            raise ComparisonLimitError(
                f"columns differ by position, and other matchings are tried on up to {limit:,} rows"
            )

    def _order_diff(self, expected: Answer, actual: Answer) -> ResultDiff | None:
        """The results are the same bag."""
        start = 0
        for left, right in zip(expected.rows.batches(), actual.rows.batches(), strict=True):
            self._progress()
            results = expected.holding(left), actual.holding(right)
            if not self._rule.same(*results, ordered=True):
                rows = (
                    n
                    for n, pair in enumerate(zip(left, right, strict=True))
                    if not self._is_same_row(*pair, expected, actual)
                )
                first = next(rows, 0)
                diff = side_by_side(*results, f"{_REORDERED}, from row {start + first + 1:,}", first)
                return replace(diff, expected_row_count=len(expected.rows), actual_row_count=len(actual.rows))
            start += len(left)
        return None

    def _is_same_row(self, left: Row, right: Row, expected: Answer, actual: Answer) -> bool:
        return left == right or self._rule.same(
            expected.holding([left]), actual.holding([right]), ordered=True
        )

    def _is_valid(self, expected: Answer, actual: Answer) -> bool:
        """Could the old query have given this answer, had the engine broken its ties another way?"""
        if self._fits(self._old, expected, actual):
            return True
        for variant in self._probe(self._old).inner_variants(sorted_only=False):
            try:
                other = self._fetch(variant)
            except QueryLimitError:
                raise
            except QueryError:
                continue
            is_same = self.bag_diff(other, actual) is None
            if is_same and not (variant.is_sorted and self._order_diff(other, actual)):
                return True
            if self._fits(variant, other, actual):
                return True
        return False

    def _fits(self, query: Query, expected: Answer, actual: Answer) -> bool:
        block = query.outermost
        if block is None or not expected.rows or len(expected.rows) != len(actual.rows):
            return False
        if not self._rule.widths_fit(expected.result(1), actual.result(1)):
            return False
        if block.is_sorted and _are_small(expected, actual):
            try:
                ranking = self._probe(query).ranking(expected.result())
            except QueryLimitError:
                pass  # the tie at the LIMIT is too large for memory
            else:
                if ranking is not None:
                    return self._rule.fits(ranking, expected.result(), actual.result())
        return self._fits_in_spools(query, block, expected, actual)

    def _fits_in_spools(self, query: Query, block: Block, expected: Answer, actual: Answer) -> bool:
        """Each new row must find an old one of the rank of its place. With no ORDER BY, all rows tie."""
        offset = block.cut.offset if block.cut else 0
        if offset is None:
            raise ComparisonLimitError("the results differ, but ties cannot be traced past a computed OFFSET")
        stop, margin, shelf = offset + len(expected.rows), _FIRST_MARGIN, expected.rows.shelf
        rows = self._leading_columns(actual, expected.width)
        while True:
            cut = block.with_first(stop + margin)
            if block.is_sorted:
                columns = range(expected.width or 1)
                up, down = (
                    self._fetch(
                        query.edited([block.with_tie_breakers(columns, way, query.dialect), *cut])
                    ).rows
                    for way in (False, True)
                )
                ranks = Spool(shelf, streaming.tie_ranks(self._watched(up), down))
            else:
                up = self._fetch(query.edited(cut)).rows
                ranks = Spool(shelf, ((0, False) for _ in range(len(up))))
            is_complete = block.cut is None or len(up) < stop + margin
            is_closed = any(ends for _, ends in islice(ranks, stop - 1, None))
            if block.is_sorted and is_complete and not is_closed:
                raise ComparisonLimitError(
                    "the results differ, but the old query's own rows vary from run to run"
                )
            if is_closed or not block.is_sorted:
                offered = Spool(
                    shelf, ((*row, rank) for (rank, _), row in zip(ranks, self._watched(up), strict=False))
                )
                places = zip(islice(ranks, offset, None), self._watched(rows), strict=False)
                wanted = Spool(shelf, ((*row, rank) for (rank, _), row in places))
                if len(wanted) == len(rows) and not self._unpaired(offered, wanted, expected, actual).actual:
                    return True
                if is_closed or is_complete:
                    self._require_fixed_columns(actual)
                    return False
            margin *= 64

    def _unpaired(self, left: Spool, right: Spool, expected: Answer, actual: Answer) -> streaming.Sides:
        """The rows start with the columns of these answers."""
        headers = expected.header, actual.header
        return streaming.unpaired_rows(left, right, self._rule.tolerance, self._progress, headers)

    def _require_fixed_columns(self, actual: Answer) -> None:
        if not self._rule.options.strict_column_order and actual.width != 1:
            raise ComparisonLimitError(
                "ties among so many rows are only traced with columns matched by position"
            )

    def _leading_columns(self, answer: Answer, width: int | None) -> Spool:
        if width is None or answer.width == width:
            return answer.rows
        return Spool(answer.rows.shelf, (row[:width] for row in self._watched(answer.rows)))

    def _watched(self, rows: Spool) -> Iterator[Row]:
        for batch in rows.batches():
            self._progress()
            yield from batch

    def _probe(self, query: Query) -> TieProbe:
        return TieProbe(query, lambda sql: self._fetch(sql).result(), 4 * streaming.PART_ROWS)

    def _progress(self) -> None:
        enter_phase("compare", max(self._fetch.engine.limits.timeout_seconds, DEFAULT_LIMITS.timeout_seconds))


def other_width(expected: Answer, actual: Answer) -> ResultDiff:
    summary = f"{counted(actual.width or 0, 'column')} where the reference has {expected.width}"
    return beside(expected, actual, summary)


def beside(expected: Answer, actual: Answer, summary: str) -> ResultDiff:
    diff = side_by_side(expected.result(SAMPLE_ROWS), actual.result(SAMPLE_ROWS), summary)
    count = None if actual.truncated else len(actual.rows)
    return replace(diff, expected_row_count=len(expected.rows), actual_row_count=count)


def as_difference(diff: ResultDiff, kind: DifferenceKind | None = None) -> Difference:
    widths = len(diff.expected_columns), len(diff.actual_columns)
    if kind is None and all(widths) and widths[0] != widths[1]:
        kind = DifferenceKind.PROJECTION
    elif kind is None:
        kind = (
            DifferenceKind.DATA
            if diff.expected_row_count == diff.actual_row_count
            else DifferenceKind.ROWCOUNT
        )
    sides = {
        "old_result": (
            diff.expected_columns,
            diff.missing_rows,
            diff.expected_row_count,
            diff.missing_row_count,
        ),
        "new_result": (diff.actual_columns, diff.extra_rows, diff.actual_row_count, diff.extra_row_count),
    }
    details = {
        name: {"columns": list(columns), "rows": json_rows(rows), "count": count, "unpaired": unpaired}
        for name, (columns, rows, count, unpaired) in sides.items()
    }
    message = diff.summary.replace("where the reference has", "where the old query has")
    return Difference(kind, DifferenceSeverity.FATAL, message, details)


def _are_small(*answers: Answer) -> bool:
    return all(len(answer.rows) <= 2 * streaming.PART_ROWS for answer in answers)
