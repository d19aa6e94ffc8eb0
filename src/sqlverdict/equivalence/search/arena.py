"""Everything that one search needs, built from two queries and a schema."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sqlverdict.compare.rules import Rule
from sqlverdict.engines import Engine
from sqlverdict.equivalence.search import pools
from sqlverdict.equivalence.search.column_type import is_zoned
from sqlverdict.equivalence.search.judge import Judge, Side
from sqlverdict.equivalence.search.layout import Domains, Layout
from sqlverdict.equivalence.search.links import observe_links
from sqlverdict.equivalence.search.obstacles import (
    needs_the_real_database,
    obstacle_to,
    obstacle_to_a_stand_in,
)
from sqlverdict.equivalence.search.reading import Reading, read_query
from sqlverdict.equivalence.search.sandbox import Sandbox
from sqlverdict.equivalence.search.terms import cells_of
from sqlverdict.equivalence.search.venue import Venue
from sqlverdict.errors import QueryError, SqlVerdictError
from sqlverdict.facts.catalog import words_in
from sqlverdict.facts.profile import Profile
from sqlverdict.schema import Schema, Table
from sqlverdict.sql.dialects import IGNORES_TEXT_CASE
from sqlverdict.sql.query import Query

REFERENCE, CANDIDATE = 0, 1
_ERRORS_OF_A_ZERO_COUNT = ("division by zero", "logarithm of zero")


@dataclass(frozen=True, slots=True)
class Party:
    """One of the two queries, and its own database if there is one."""

    query: Query
    engine: Engine | None = None


class CannotSearchError(SqlVerdictError):
    """One of the queries cannot be run on generated rows."""

    def __init__(self, message: str, party: int, *, is_its_fault: bool) -> None:
        """`is_its_fault` if the query would not run on its own engine either, given this schema."""
        super().__init__(message)
        self.is_of_reference, self.is_its_fault = party == REFERENCE, is_its_fault


class Arena:
    def __init__(
        self,
        reference: Party,
        candidate: Party,
        schema: Schema,
        profile: Profile | None,
        *,
        data_is_silent: bool = False,
    ) -> None:
        """`data_is_silent` if neither query matches any real row: then no literal of theirs is implausible.

        Raises CannotSearchError.
        """
        self.parties, self.schema = (reference, candidate), schema
        self.readings = [read_query(party.query, schema) for party in self.parties]
        self.patterns = [reading.pattern for reading in self.readings]
        first, second = map(pools.literals_of, self.patterns)
        exempt = frozenset(first | second if data_is_silent else first & second)
        views = (view.view or "" for reading in self.readings for view in reading.resolved.views)
        words = words_in(" ".join((reference.query.sql, candidate.query.sql, *views))) if profile else set()
        self._domains = Domains(schema, profile, exempt, words)
        self.used: dict[Table, set[int]] = {}
        for reading in self.readings:
            self._learn(reading, profile)
        self.layout = Layout(self._domains, self.used, is_whole=False)
        for pattern in self.patterns:
            for slot, column in (cell for term, _ in pattern.totals for cell in cells_of(term)):
                self.layout[pattern.slots[slot]].summed.add(column)
        self.venues = [Venue.of(party.query, party.engine) for party in self.parties]
        self._sandboxes: dict[Venue, Sandbox] = {}
        self.sides = [self._side(REFERENCE), self._side(CANDIDATE)]

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def stock_pools(self) -> None:
        pools.offer_ordinary_values(self.layout)
        for pattern in self.patterns:
            pools.offer_values(pattern, self.layout)
        queries = [party.query for party in self.parties]
        pools.offer_contents(self.layout, queries)
        pools.offer_epochs(self.layout, queries)
        dialects = {party.query.dialect in IGNORES_TEXT_CASE for party in self.parties}
        pools.offer_other_spellings(self.layout, everywhere=len(dialects) > 1)

    def obstacle(self) -> CannotSearchError | None:
        """Both queries run here, and yet what one returns on generated rows would show nothing."""
        for index, (party, reading) in enumerate(zip(self.parties, self.readings, strict=True)):
            reason = obstacle_to(party.query, reading.resolved, self.layout)
            if not reason and self.venues[index].is_stand_in:
                reason = obstacle_to_a_stand_in(reading.resolved)
            if reason:
                return CannotSearchError(reason, index, is_its_fault=False)
        return None

    def judge(self, rule: Rule, *, trusts_row_order: bool = False) -> Judge:
        return Judge(self.sides[REFERENCE], self.sides[CANDIDATE], rule, trusts_row_order=trusts_row_order)

    def _learn(self, reading: Reading, profile: Profile | None) -> None:
        for table, columns in reading.used.items():
            self.used.setdefault(table, set()).update(columns)
        for column, kind in pools.usage_of(reading.pattern):
            self._domains.usage.setdefault(column, kind)
        if profile:
            observe_links(reading.pattern, self._domains, profile)

    def _zone_for(self, venue: Venue) -> str | None:
        """Two sessions may be in different zones, and must still be given the same instants."""
        columns = (domain.column for table in self.layout.tables for domain in table.domains.values())
        first = self.venues[REFERENCE]
        return first.session_zone() if venue != first and any(map(is_zoned, columns)) else None

    def _side(self, index: int) -> Side:
        venue, resolved = self.venues[index], self.readings[index].resolved
        try:
            if venue not in self._sandboxes:
                self._sandboxes[venue] = venue.sandbox(self.layout, self._zone_for(venue))
                self._sandboxes[venue].load(self.layout.empty())
                self._sandboxes[venue].breaks_a_constraint()  # fails if a CHECK cannot be run here
        except QueryError as error:
            self.close()
            raise CannotSearchError(
                f"its tables could not be rebuilt: {error}", index, is_its_fault=False
            ) from None
        try:
            side = _tried_on_nothing(venue.side(self.parties[index].query, self._sandboxes[venue]))
        except QueryError as error:
            self.close()
            is_certain = not venue.is_stand_in or bool(resolved.unknown_tables)
            is_certain &= not needs_the_real_database(self.parties[index].query)
            raise CannotSearchError(
                str(error).partition("\n\nLINE")[0], index, is_its_fault=is_certain
            ) from None
        return side


def _tried_on_nothing(side: Side) -> Side:
    """Raises QueryError if the query is not valid."""
    side.sandbox.load(side.sandbox.layout.empty())
    try:
        return replace(side, on_nothing=side.sandbox.run(side.query.sql).rows)
    except QueryError as error:
        if any(sign in str(error).lower() for sign in _ERRORS_OF_A_ZERO_COUNT):
            return side
        raise
