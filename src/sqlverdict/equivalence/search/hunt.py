"""The search loop. Its budget counts databases, so the same seed gives the same verdict on any machine."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat
from random import Random

from sqlverdict.compare.rules import Rule
from sqlverdict.equivalence.search.arena import Arena
from sqlverdict.equivalence.search.certify import Certifier
from sqlverdict.equivalence.search.generate import Generator
from sqlverdict.equivalence.search.judge import (
    NEEDS_OF_RESULTS,
    NO_TIE_AT_A_LIMIT,
    FailsOnRowsError,
    Finding,
    Judge,
)
from sqlverdict.equivalence.search.layout import Database
from sqlverdict.equivalence.search.mysql_order import reads_rows_as_listed
from sqlverdict.equivalence.search.observed_schema import with_observed_keys
from sqlverdict.equivalence.search.shrink import plainer, shrink, size_of
from sqlverdict.equivalence.witness import Witness
from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.schema import Schema
from sqlverdict.workers.phase import enter_phase

DATABASES = 400
"""The most that one pair of queries gets. A small pair has fewer ways to differ, and gets fewer."""
_DATABASES_FOR_ANY_PAIR = 100
_DATABASES_FOR_A_TABLE_OR_CONDITION = 12
_SHARE_THAT_MAY_BREAK_OBSERVED_FACTS = 0.25
_SHARE_WHERE_ANY_WITNESS_COUNTS = 0.5
_DATABASES_TO_FIND_A_SMALLER_WITNESS = 80
_SMALL_TABLE = 3
_MAX_DEAD_ENDS = 10
_MAX_DEAD_ENDS_ON_A_SLOW_ENGINE = 4
"""After so many shrunk databases that were no witness, only small and certain ones are shrunk."""
_MAX_RUNAWAYS = 3
_MAX_FAILURES_FOR_A_DATABASE_THAT_RAN = 3
_DATABASES_RUN_ALONE = 12
_BATCH = 72
_SECONDS_FOR_A_BATCH = 60.0


@dataclass(slots=True)
class Findings:
    witness: Witness | None = None
    """Decides the verdict."""
    excused: Witness | None = None
    """The first witness that needed an assumption broken."""
    needs: list[str] = field(default_factory=list)
    """Every assumption that some difference needed broken."""
    by_row_order: Witness | None = None
    """Separates the queries only because one of them leaves its order to the engine."""
    databases: int = 0
    """How many both queries ran on."""
    failures: list[FailsOnRowsError] = field(default_factory=list)
    """One for each database on which a query raised an error."""

    @property
    def says_nothing(self) -> bool:
        """The few databases that a failing query survives are those in which it meets no row."""
        is_swamped = len(self.failures) > _MAX_FAILURES_FOR_A_DATABASE_THAT_RAN * self.databases
        return is_swamped and not (self.witness or self.by_row_order)


@dataclass(frozen=True, slots=True)
class _Relaxed:
    """The observed facts that one database may break: some share of them, but none already reported."""

    reported: list[str]
    share: float
    random: Random
    chosen: dict[object, bool] = field(default_factory=dict)

    def __contains__(self, need: object) -> bool:
        if need not in self.chosen:
            self.chosen[need] = need not in self.reported and self.random.random() < self.share
        return self.chosen[need]


class Hunt:
    def __init__(
        self,
        arena: Arena,
        rule: Rule,
        *,
        seed: int,
        must_be_plausible: bool,
        is_proved_on: Callable[[Schema], bool] = lambda _: False,
    ) -> None:
        """With `must_be_plausible`, a witness that breaks an assumption is noted, and the search goes on.

        `is_proved_on` spares the search those databases that a proof shows to be in vain.
        """
        arena.stock_pools()
        self._is_proved_on = is_proved_on
        self._layout, self._seed, self._must_be_plausible = arena.layout, seed, must_be_plausible
        self._certifier = Certifier(arena)
        self._queries = [party.query for party in arena.parties]
        self._judge = arena.judge(rule)
        self._order_judge = (
            arena.judge(rule, trusts_row_order=True) if _leaves_order_to_chance(arena, rule) else None
        )
        self._generator = Generator(self._layout, arena.patterns, seed)
        self._budget = _budget_for(arena)
        self._found = Findings()
        self._dead_ends = 0
        self._keys_suffice = False
        is_slow = any(venue.dialect != "sqlite" for venue in arena.venues)
        self._max_dead_ends = _MAX_DEAD_ENDS_ON_A_SLOW_ENGINE if is_slow else _MAX_DEAD_ENDS
        self._on_nothing = tuple(side.on_nothing for side in arena.sides)
        self._remaining = self._screened()

    def run(self, at_most: int | None = None) -> Findings:
        """Search on from where the last call stopped."""
        found = self._found
        runaways, spare = 0, _DATABASES_TO_FIND_A_SMALLER_WITNESS
        for database, is_worth_examining in islice(self._remaining, 0 if self._is_done() else at_most):
            try:
                if is_worth_examining:
                    self._try(database)
                else:
                    found.databases += 1
            except QueryLimitError:
                runaways += 1
            except FailsOnRowsError as error:
                found.failures.append(error)
                continue
            except QueryError:
                continue
            spare -= found.witness is not None
            if self._is_done() or not spare or runaways > _MAX_RUNAWAYS:
                break
        if self._keys_suffice:
            found.needs[:] = [need for need in found.needs if need not in NEEDS_OF_RESULTS]
        return found

    def _is_done(self) -> bool:
        witness = self._found.witness
        return witness is not None and _largest_table(witness) <= _SMALL_TABLE

    def _screened(self) -> Iterator[tuple[Database, bool]]:
        databases = self._databases()
        yield from zip(islice(databases, _DATABASES_RUN_ALONE), repeat(True))
        while batch := list(islice(databases, _BATCH if self._judge.screens else 1)):
            yield from zip(batch, self._judge.screen(batch), strict=True)

    def _databases(self) -> Iterator[Database]:
        generator, random = self._generator, Random(self._seed)
        budget = self._budget - 1 if self._layout.tables else 0
        has_observed_facts = self._layout.domains.profile is not None
        free = (
            _SHARE_THAT_MAY_BREAK_OBSERVED_FACTS
            if self._must_be_plausible
            else _SHARE_WHERE_ANY_WITNESS_COUNTS
        )
        plausible = budget - int(budget * free * has_observed_facts)
        for number in self._numbers(plausible, budget):
            if number % 16 == 0:
                enter_phase("search", _SECONDS_FOR_A_BATCH)
            share = 0.0 if number < plausible else random.choice((0.5, 1.0))
            database = generator.database(
                _Relaxed(self._found.needs, share, random) if share else frozenset()
            )
            if database is not None:
                yield database
        yield self._layout.empty()

    def _numbers(self, plausible: int, budget: int) -> Iterator[int]:
        first = min(_DATABASES_RUN_ALONE, budget)
        yield from range(first)
        self._keys_suffice = first < plausible < budget and self._is_proved_on(
            with_observed_keys(self._layout)
        )
        if not self._keys_suffice:
            yield from range(first, budget)
            return
        # No plausible database separates the queries, so only the assumptions are left to find.
        needs, tried = self._found.needs, 0
        for number in range(plausible, budget):
            if len(needs) > tried and self._must_be_plausible:
                tried = len(needs)
                if self._is_proved_on(with_observed_keys(self._layout, needs)):
                    return
            yield number

    def _try(self, database: Database) -> None:
        found = self._found
        if found.witness and _largest_table(found.witness) <= max(map(len, database)):
            return
        finding = self._judge.examine(database)
        found.databases += 1
        if finding is None:
            return
        if not finding.separates or NO_TIE_AT_A_LIMIT in finding.needs:
            self._generator.remember(database)
        if not finding.separates:
            if not self._layout.needs(database):
                found.needs += [need for need in finding.needs if need not in found.needs]
                self._try_row_order(database)
            return
        if self._must_be_plausible and finding.needs and set(finding.needs) <= set(found.needs):
            return
        if self._must_be_plausible and not set(self._layout.needs(database)).isdisjoint(found.needs):
            return
        witness = self._witness(database, finding, self._judge)
        if witness is None:
            return
        if witness.plausible or not self._must_be_plausible:
            found.witness = witness
        else:
            found.excused = found.excused or witness
            found.needs += [need for need in witness.needs if need not in found.needs]

    def _try_row_order(self, database: Database) -> None:
        judge = self._order_judge
        if judge is not None and self._found.by_row_order is None:
            if not reads_rows_as_listed(self._queries, self._layout, database):
                return
            finding = judge.examine(database)
            if finding and finding.separates and not finding.needs:
                self._found.by_row_order = self._witness(database, finding, judge)

    def _witness(self, database: Database, finding: Finding, judge: Judge) -> Witness | None:
        layout = self._layout
        is_wary = self._dead_ends >= self._max_dead_ends
        if is_wary and size_of(database) > 6:
            return None
        if not layout.obeys_declared(database) or not judge.separates_always(database, briefly=not is_wary):
            return None
        needs = {id(database): (database, finding.needs)}
        allowed = {*finding.needs, *layout.needs(database)}
        is_strict = self._must_be_plausible or layout.domains.profile is not None

        # Shrinking must not trade a real difference for what the queries make of no rows at all.
        avoided = (
            None if (finding.reference.rows, finding.candidate.rows) == self._on_nothing else self._on_nothing
        )

        def still_separates(rows: Database) -> bool:
            if is_strict and not allowed.issuperset(layout.needs(rows)):
                return False
            try:
                now = judge.examine(rows)
            except QueryError:
                return False
            if now is None or not now.separates or (is_strict and not allowed.issuperset(now.needs)):
                return False
            if (now.reference.rows, now.candidate.rows) == avoided:
                return False
            needs[id(rows)] = rows, now.needs
            return True

        def always_separates(rows: Database) -> bool:
            return still_separates(rows) and judge.separates_always(rows, briefly=size_of(rows) > 8)

        for holds in (still_separates, always_separates):
            small = plainer(shrink(database, layout, holds), layout, holds)
            if judge.separates_always(small):
                witness = self._certifier.witness(small, judge, needs[id(small)][1])
                self._dead_ends += witness is None
                return witness
        self._dead_ends += 1
        return None


def _budget_for(arena: Arena) -> int:
    parts = sum(len(pattern.slots) + len(pattern.atoms) for pattern in arena.patterns)
    return min(DATABASES, _DATABASES_FOR_ANY_PAIR + _DATABASES_FOR_A_TABLE_OR_CONDITION * parts)


def _largest_table(witness: Witness) -> int:
    return max((len(table.rows) for table in witness.tables), default=0)


def _leaves_order_to_chance(arena: Arena, rule: Rule) -> bool:
    """Just one query has a LIMIT with no ORDER BY, or the candidate lacks the order that is asked for."""
    reference, candidate = (party.query for party in arena.parties)
    unsorted = [any(block.cut and not block.is_sorted for block in q.blocks) for q in (reference, candidate)]
    lacks_order = rule.requires_order(reference) and reference.is_sorted and not candidate.is_sorted
    return lacks_order or (unsorted[0] != unsorted[1])
