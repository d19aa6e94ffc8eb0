"""Prove a candidate equal to the reference, or try it on the databases of the witness search.

`grade` gives a candidate the benefit of every doubt, and a policy would learn to create doubt. Here a
query that fails on generated rows, or that cannot be searched, is not correct. No witness is shrunk,
since none is shown.
"""

from contextlib import closing
from enum import StrEnum
from time import monotonic

from sqlverdict.compare.rules import rule_for
from sqlverdict.engines import Result
from sqlverdict.env.matching import WORKER_LIMITS, Matcher, in_required_order
from sqlverdict.equivalence.prove import prove
from sqlverdict.equivalence.search.arena import REFERENCE, Arena, CannotSearchError, Party
from sqlverdict.equivalence.search.generate import Generator
from sqlverdict.equivalence.search.layout import Database
from sqlverdict.equivalence.search.sandbox import MAX_RESULT_ROWS
from sqlverdict.equivalence.tie_probe import TieProbe
from sqlverdict.errors import QueryError
from sqlverdict.facts.profile import Profile
from sqlverdict.names.resolve import resolve
from sqlverdict.schema import Schema
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase

DATABASES = 150
_RULE = rule_for("default")


class Objection(StrEnum):
    """Why a query that is right on the visible rows is not correct. None tells anything of other rows."""

    DIFFERS = "It is right on the visible data, but not on other data that the schema allows."
    OWN_LIMIT = "It is right on the visible data, but its LIMIT could drop rows that the objective asks for."
    UNTESTABLE = "It is right on the visible data, but cannot be tested on other data. Use plainer SQL."


def challenge(
    candidate: Query,
    reference: Query,
    schema: Schema,
    profile: Profile | None,
    *,
    required: tuple[str, ...],
    seed: int,
    data_is_silent: bool,
) -> Objection | None:
    """With a `profile`, only rows that are plausible for it count; without, all that the schema allows."""
    if candidate.sql == reference.sql:
        return None
    if prove(candidate, reference, schema, _RULE, trusts=profile.trusts if profile else lambda _: True):
        return None
    # Generated tables are too small to show what a generous LIMIT drops.
    if not _limits_of(candidate) <= _limits_of(reference) | {1}:
        return Objection.OWN_LIMIT
    if resolve(candidate, schema) is None:
        return Objection.UNTESTABLE
    try:
        arena = Arena(Party(reference), Party(candidate), schema, profile, data_is_silent=data_is_silent)
    except CannotSearchError:
        return Objection.UNTESTABLE
    with closing(arena):
        return _Search(arena, required, is_lenient=profile is not None).run(seed)


def _limits_of(query: Query) -> set[int | None]:
    return {block.cut.count for block in query.blocks if block.cut}


class _Search:
    def __init__(self, arena: Arena, required: tuple[str, ...], *, is_lenient: bool) -> None:
        self._arena, self._required, self._is_lenient = arena, required, is_lenient
        self._reference, self._candidate = (side.query for side in arena.sides)
        self._sandbox = arena.sides[REFERENCE].sandbox

    def run(self, seed: int) -> Objection | None:
        arena, sandbox = self._arena, self._sandbox
        arena.stock_pools()
        generator = Generator(arena.layout, arena.patterns, seed)
        deadline, tried = monotonic() + WORKER_LIMITS.timeout_seconds, 0
        for _ in range(DATABASES if arena.layout.tables else 0):
            if (database := generator.database()) is None:
                continue
            try:
                sandbox.load(database)
                expected = sandbox.run(self._reference.sql)
                actual = self._run_candidate()
                if actual is None or actual.rows != expected.rows:
                    if self._separates(database, expected, actual):
                        return Objection.DIFFERS
                    enter_phase("search", deadline - monotonic())  # comparing began a phase of its own
            except QueryError:
                continue
            tried += 1
        return None if tried or not arena.layout.tables else Objection.UNTESTABLE

    def _run_candidate(self) -> Result | None:
        try:
            return in_required_order(self._sandbox.run(self._candidate.sql), self._required)
        except QueryError:
            return None

    def _separates(self, database: Database, expected: Result, actual: Result | None) -> bool:
        """Raises QueryError only for the reference's failures."""
        layout, sandbox = self._arena.layout, self._sandbox
        if not layout.obeys_declared(database) or layout.needs(database) or sandbox.breaks_a_constraint():
            return False
        if actual is None:
            return True
        if Matcher(sandbox.run, self._reference, self._required).accepts(self._candidate, actual):
            return False
        return not (self._is_lenient and self._is_left_open(database, expected, actual))

    def _is_left_open(self, database: Database, expected: Result, actual: Result) -> bool:
        """A suite's question seldom says what a tie at its LIMIT, or having no rows at all, should give."""
        if all(cell is None for row in (*expected.rows, *actual.rows) for cell in row):
            return len(expected.rows) + len(actual.rows) == 1
        probe = TieProbe(self._reference, self._sandbox.run, MAX_RESULT_ROWS)
        block = self._reference.outermost
        if block and block.cut and block.is_sorted and probe.cuts_a_tie(block, probe.ranking(expected)):
            return True
        if probe.inner_cuts_a_tie():
            return True
        # A bare column in the reference takes its value from whichever row comes first.
        picks_a_row = self._arena.sides[REFERENCE].may_pick_a_row
        return picks_a_row and not self._arena.judge(_RULE).separates_always(database)
