"""Try a candidate on the witness search's generated databases.

`grade` gives a candidate the benefit of every doubt, and a policy would learn to create doubt. Here a
candidate that fails on generated rows is wrong, and only the reference can leave an answer open. No
witness is shrunk, since none is shown.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from time import monotonic

from sqlverdict.compare.rules import rule_for
from sqlverdict.engines import Result
from sqlverdict.env.fair_play import hide_the_clock
from sqlverdict.env.matching import WORKER_LIMITS, Matcher, in_required_order
from sqlverdict.equivalence.search.arena import REFERENCE, Arena
from sqlverdict.equivalence.search.generate import Generator
from sqlverdict.equivalence.search.layout import Database
from sqlverdict.equivalence.search.sandbox import MAX_RESULT_ROWS, SQLiteSandbox
from sqlverdict.equivalence.tie_probe import TieProbe
from sqlverdict.errors import QueryError
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase

Probe = tuple[Database, Result]
"""Generated rows, and the reference's answer on them."""


class Search:
    def __init__(self, arena: Arena, required: tuple[str, ...], *, is_lenient: bool) -> None:
        """`is_lenient` for a question whose wording may not settle all that its reference does."""
        arena.stock_pools()
        self._arena, self._required, self._is_lenient = arena, required, is_lenient
        side = arena.sides[REFERENCE]
        self._reference, self._sandbox = side.query, side.sandbox
        assert isinstance(self._sandbox, SQLiteSandbox)
        hide_the_clock(self._sandbox._scratch.connection)
        # A bare column takes its value from whichever row comes first.
        self.depends_on_row_order = is_lenient and side.may_pick_a_row

    def probes(self, guides: Iterable[int], seed: int, count: int) -> Iterator[Probe]:
        """Databases aimed at the conditions of the parties in `guides`."""
        layout = self._arena.layout
        generator = Generator(layout, [self._arena.patterns[guide] for guide in guides], seed)
        for number in range(count if layout.tables else 1):
            if (database := generator.database() if number else layout.empty()) is None:
                continue
            try:
                self._sandbox.load(database)
                expected = self._sandbox.run(self._reference.sql)
            except QueryError:
                continue
            yield database, expected

    def answer_varies(self, count: int) -> bool:
        """Does the reference give two answers, among this many databases that count?"""
        answers = (result.rows for rows, result in self.probes([REFERENCE], 0, count) if self._counts(rows))
        first = next(answers, None)
        return any(answer != first for answer in answers)

    def refutes(self, candidate: Query, probes: Iterable[Probe]) -> bool:
        deadline = monotonic() + WORKER_LIMITS.timeout_seconds
        for database, expected in probes:
            self._sandbox.load(database)
            try:
                actual = in_required_order(self._sandbox.run(candidate.sql), self._required)
            except QueryError:
                actual = None
            if actual is None or actual.rows != expected.rows:
                with suppress(QueryError):  # only the reference's own
                    if self._counts(database) and self._is_wrong(candidate, database, expected, actual):
                        return True
                enter_phase("search", deadline - monotonic())  # comparing began a phase of its own
        return False

    def _counts(self, database: Database) -> bool:
        layout = self._arena.layout
        is_plausible = layout.obeys_declared(database) and not layout.needs(database)
        return is_plausible and not self._sandbox.breaks_a_constraint()

    def _is_wrong(
        self, candidate: Query, database: Database, expected: Result, actual: Result | None
    ) -> bool:
        if actual is None:
            return True
        if Matcher(self._sandbox.run, self._reference, self._required).accepts(candidate, actual):
            return False
        return not (self._is_lenient and self._is_left_open(database, expected, actual))

    def _is_left_open(self, database: Database, expected: Result, actual: Result) -> bool:
        """A suite's question seldom says what a tie at its LIMIT, or having no rows at all, should give."""
        rows = [*expected.rows, *actual.rows]
        if len(rows) == 1 and all(cell is None for cell in rows[0]):
            return True
        probe = TieProbe(self._reference, self._sandbox.run, MAX_RESULT_ROWS)
        block = self._reference.outermost
        if block and block.cut and block.is_sorted and probe.cuts_a_tie(block, probe.ranking(expected)):
            return True
        if probe.inner_cuts_a_tie():
            return True
        return self.depends_on_row_order and not self._arena.judge(rule_for("default")).separates_always(
            database
        )
