"""Decide whether a database separates two queries, whatever the engine does with ties and row order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sqlverdict.compare.rules import Rule
from sqlverdict.compare.ties import Ranking
from sqlverdict.engines import Result, Row
from sqlverdict.equivalence.search.layout import Database
from sqlverdict.equivalence.search.row_orders import RowOrders
from sqlverdict.equivalence.search.sandbox import MAX_RESULT_ROWS, Sandbox
from sqlverdict.equivalence.tie_probe import TieProbe
from sqlverdict.errors import ComparisonLimitError, QueryError, QueryLimitError
from sqlverdict.sql.query import Query

NO_TIE_AT_A_LIMIT = "no rows tie at the LIMIT"
NO_TIE_IN_THE_ORDER = "no rows tie in the candidate's sort keys"
SOME_ROW_MATCHES = "some row matches (if none does, one query returns no rows and the other a row of NULL)"
SOMETHING_TO_TOTAL = "there is something to total (if not, one query returns NULL and the other 0)"
NEEDS_OF_RESULTS = (NO_TIE_AT_A_LIMIT, NO_TIE_IN_THE_ORDER, SOME_ROW_MATCHES, SOMETHING_TO_TOTAL)

_MAX_ANSWERS = 60
_FEW_ORDERS = 6
_MAX_ORDERS = 150


@dataclass(frozen=True, slots=True)
class Side:
    """One query, as its sandbox runs it."""

    sandbox: Sandbox
    readings: list[Query]
    """One, or for a query that reads the clock, one for each of several instants."""

    may_pick_a_row: bool = True
    on_nothing: list[Row] | None = None
    """What it returns on empty tables. None if it fails there, as a share of no rows does."""

    @property
    def query(self) -> Query:
        return self.readings[0]


@dataclass(frozen=True, slots=True)
class Finding:
    reference: Result
    candidate: Result
    separates: bool
    """No way of breaking ties makes the results agree."""
    needs: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Answer:
    """A result, with the other results that were as valid."""

    result: Result
    ranking: Ranking | None
    is_sorted: bool

    def choices(self, in_every_order: bool) -> list[Result] | None:
        if self.ranking is None:
            return [self.result]
        answers = self.ranking.answers(in_every_order, _MAX_ANSWERS)
        return [replace(self.result, rows=rows) for rows in answers] if answers else None


class FailsOnRowsError(QueryError):
    """One of the queries raises an error on these rows. The reference is run first."""

    def __init__(self, error: QueryError, party: int) -> None:
        super().__init__(str(error).partition("\n")[0].rstrip("."))
        self.party = party


class _UnclearError(Exception):
    """The valid answers could not be listed, so nothing is claimed."""


class Judge:
    def __init__(
        self, reference: Side, candidate: Side, rule: Rule, *, trusts_row_order: bool = False
    ) -> None:
        """With `trusts_row_order`, a query that has no ORDER BY is held to the order it happens to give."""
        self._sides, self._rule, self.trusts_row_order = (reference, candidate), rule, trusts_row_order
        self._sandboxes = list(dict.fromkeys(side.sandbox for side in self._sides))
        self._is_ordered = rule.requires_order(reference.query) and reference.query.is_sorted
        self._failed_batches = 0
        self._picks = not trusts_row_order and any(side.may_pick_a_row for side in self._sides)
        self._instants = max(len(side.readings) for side in self._sides)

    def run(self, database: Database, instant: int = 0) -> tuple[Result, Result]:
        """Raises QueryError if either query fails on these rows."""
        for sandbox in self._sandboxes:
            sandbox.load(database)
        results: list[Result] = []
        try:
            for side in self._sides:
                results.append(side.sandbox.run(_at(side, instant).sql))
        except QueryLimitError:
            raise
        except QueryError as error:
            raise FailsOnRowsError(error, party=len(results)) from None
        return results[0], results[1]

    def screen(self, databases: list[Database]) -> list[bool]:
        """Which databases are worth examining. Only a first look, at many in one query, where that pays."""
        if self.screens:
            try:
                texts = [[side.query.sql for side in self._sides]]
                if self._is_ordered:  # a batch loses the order, but not which rows come first
                    texts += [[_first_rows(side.query, count) for side in self._sides] for count in (1, 2)]
                differs = [self._differ_on_each(databases, *pair) for pair in texts]
                return [any(flags) for flags in zip(*differs, strict=True)]
            except QueryError:
                self._failed_batches += 1
        return [True] * len(databases)

    @property
    def screens(self) -> bool:
        return self._failed_batches < 2 and any(sandbox.gains_from_batches for sandbox in self._sandboxes)

    def _differ_on_each(self, databases: list[Database], *texts: str) -> list[bool]:
        results = (
            side.sandbox.run_on_each(sql, databases) for side, sql in zip(self._sides, texts, strict=True)
        )
        return [not self.same(expected, actual, False) for expected, actual in zip(*results, strict=True)]

    def examine(self, database: Database) -> Finding | None:
        """None if the results are the same. Raises QueryError if either query fails on these rows."""
        reference, candidate = self.run(database)
        if self.same(reference, candidate, self._is_ordered):
            return None
        if any(sandbox.breaks_a_constraint() for sandbox in self._sandboxes):
            raise QueryError("the rows break a constraint")
        try:
            expected, actual = self._answers(0, reference), self._answers(1, candidate)
            if self._may_agree(expected, actual):
                is_valid = self._may_agree(expected, [_Answer(candidate, None, is_sorted=True)])
                is_loose = not is_valid and self._sides[1].query.is_sorted
                return Finding(reference, candidate, False, (NO_TIE_IN_THE_ORDER,) * is_loose)
            return Finding(reference, candidate, True, self._needs(expected, actual))
        except (_UnclearError, QueryError):
            return Finding(reference, candidate, separates=False)

    def separates_always(self, database: Database, *, briefly: bool = False) -> bool:
        """For rows that `examine` found to separate: do they in every order, and at every instant?"""
        if self._instants == 1 and not self._picks:
            return True
        try:
            return all(self._separates_at(instant, database, briefly) for instant in range(self._instants))
        except (_UnclearError, QueryError):
            return False

    def _separates_at(self, instant: int, database: Database, briefly: bool) -> bool:
        orders, limit = (
            RowOrders(database, self._sandboxes[0].layout),
            _FEW_ORDERS if briefly else _MAX_ORDERS,
        )
        answers = self._differing_answers(orders.up_to(limit) if self._picks else [database], instant)
        if answers is None:
            return False
        expected, actual = answers
        if briefly or orders.count <= limit or not (self._varies(expected) or self._varies(actual)):
            return True
        # Some value is the engine's arbitrary pick, and an order that was not tried may pick another.
        sizes = [{len(answer.result.rows) for answer in side} for side in answers]
        return self._rule.counts_repeats and len(sizes[0]) == len(sizes[1]) == 1 and sizes[0] != sizes[1]

    def _differing_answers(self, orders: Iterable[Database], instant: int) -> list[list[_Answer]] | None:
        """Each query's answers over these row orders. None as soon as two of them may agree."""
        answers: list[list[_Answer]] = [[], []]
        seen = set()
        for database in orders:
            for index, result in enumerate(self.run(database, instant)):
                if (key := (index, repr(result.rows))) not in seen:
                    seen.add(key)
                    new = self._answers(index, result, instant)
                    answers[index] += new
                    if self._may_agree(*((answers[0], new) if index else (new, answers[1]))):
                        return None
        return answers

    def _varies(self, answers: list[_Answer]) -> bool:
        """Does the result change with row order in a way that ties at an ORDER BY do not explain?"""
        return any(
            not self._pair_may_agree(answers[0], replace(other, is_sorted=False)) for other in answers[1:]
        )

    def same(self, expected: Result, actual: Result, ordered: bool | None = None) -> bool:
        try:
            return self._rule.same_but_for_noise(
                expected, actual, self._is_ordered if ordered is None else ordered
            )
        except ComparisonLimitError:
            return True

    def _answers(self, index: int, result: Result, instant: int = 0) -> list[_Answer]:
        side = self._sides[index]
        probe = TieProbe(_at(side, instant), side.sandbox.run, MAX_RESULT_ROWS)
        answers = [self._answer(probe, result)]
        for variant in probe.inner_variants(sorted_only=self.trusts_row_order):
            answers.append(
                self._answer(
                    TieProbe(variant, side.sandbox.run, MAX_RESULT_ROWS), side.sandbox.run(variant.sql)
                )
            )
        return answers

    def _answer(self, probe: TieProbe, result: Result) -> _Answer:
        block = probe.query.outermost
        is_sorted = probe.query.is_sorted or self.trusts_row_order
        if block is None or not result.rows or (self.trusts_row_order and not block.is_sorted):
            return _Answer(result, None, is_sorted)
        if block.cut is None and (not self._is_ordered or len(result.rows) == 1):
            return _Answer(result, None, is_sorted)
        if (
            block.cut
            and not block.cut.offset
            and len(result.rows) < (block.cut.count or 0)
            and not self._is_ordered
        ):
            return _Answer(result, None, is_sorted)
        ranking = probe.ranking(result)
        if ranking is None:
            raise _UnclearError
        return _Answer(result, ranking, is_sorted)

    def _may_agree(self, expected: list[_Answer], actual: list[_Answer]) -> bool:
        return any(self._pair_may_agree(first, second) for first in expected for second in actual)

    def _pair_may_agree(self, expected: _Answer, actual: _Answer) -> bool:
        if self._rule.counts_repeats and len(expected.result.rows) != len(actual.result.rows):
            return False
        for ordered in (False, True) if self._is_ordered and actual.is_sorted else (False,):
            first, second = expected.choices(ordered), actual.choices(ordered)
            if first is None or second is None:
                raise _UnclearError
            if not any(self.same(one, other, ordered) for one in first for other in second):
                return False
        return True

    def _needs(self, expected: list[_Answer], actual: list[_Answer]) -> tuple[str, ...]:
        needs = []
        for side, answers in zip(self._sides, (expected, actual), strict=True):
            block = side.query.outermost
            probe = TieProbe(side.query, side.sandbox.run, MAX_RESULT_ROWS)
            varies = any(not self.same(answers[0].result, other.result, False) for other in answers[1:])
            if (
                (block and block.is_sorted and probe.cuts_a_tie(block, answers[0].ranking))
                or (varies and all(block.is_sorted for block in probe.inner_cuts))
                or probe.inner_cuts_a_tie()
            ):
                needs.append(NO_TIE_AT_A_LIMIT)
                break
        return (*needs, *self._needs_of_no_match(expected[0].result, actual[0].result))

    def _needs_of_no_match(self, expected: Result, actual: Result) -> Iterator[str]:
        """A NULL is excused only if the query gives it on empty tables too, and so did not read it."""
        results = expected, actual
        made_up = [_nulls_in(side.on_nothing) for side in self._sides]
        nulls = [_nulls_in(result.rows) for result in results]
        sizes = [len(result.rows) for result in results]
        if sorted(sizes) == [0, 1]:
            index = sizes.index(1)
            if len(nulls[index] & made_up[index]) == len(results[index].rows[0]):
                yield SOME_ROW_MATCHES
        elif (
            sizes == [1, 1]
            and any(nulls)
            and all(map(set.issubset, nulls, made_up))
            and self.same(_with_zero_for_null(expected), _with_zero_for_null(actual), False)
        ):
            yield SOMETHING_TO_TOTAL


def _nulls_in(rows: list[Row] | None) -> set[int]:
    """Of a result of one row."""
    return {place for place, cell in enumerate(rows[0]) if cell is None} if rows and len(rows) == 1 else set()


def _with_zero_for_null(result: Result) -> Result:
    return replace(result, rows=[tuple(0 if cell is None else cell for cell in row) for row in result.rows])


def _first_rows(query: Query, count: int) -> str:
    block = query.outermost
    if block is None or block.cut is None:
        return f"{query.sql} LIMIT {count}"
    is_shortened = block.cut.offset == 0 and (block.cut.count or 0) > count
    return query.edited(block.with_first(count)) if is_shortened else query.sql


def _at(side: Side, instant: int) -> Query:
    return side.readings[min(instant, len(side.readings) - 1)]
