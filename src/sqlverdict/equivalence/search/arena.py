"""Everything that one search needs, built from two queries and a schema."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from sqlverdict.compare.rules import Rule
from sqlverdict.engines import Engine, Result, Row
from sqlverdict.equivalence.search import pools
from sqlverdict.equivalence.search.complete import completions, engine_accepts, replayed
from sqlverdict.equivalence.search.judge import Judge, Side
from sqlverdict.equivalence.search.layout import Database, Domains, Layout
from sqlverdict.equivalence.search.reading import Reading, read_query
from sqlverdict.equivalence.search.sandbox import Sandbox
from sqlverdict.equivalence.search.script import script_statements
from sqlverdict.equivalence.search.shrink import size_of
from sqlverdict.equivalence.search.terms import Call, Cell, cells_of
from sqlverdict.equivalence.search.venue import Venue
from sqlverdict.equivalence.witness import Witness, WitnessTable
from sqlverdict.errors import QueryError, SqlVerdictError
from sqlverdict.facts.profile import Profile
from sqlverdict.schema import ForeignKey, Schema, Table
from sqlverdict.sql.dialects import IGNORES_TEXT_CASE
from sqlverdict.sql.query import Query

REFERENCE, CANDIDATE = 0, 1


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
        self._domains = Domains(
            schema, profile, frozenset(first | second if data_is_silent else first & second)
        )
        self._used: dict[Table, set[int]] = {}
        for reading in self.readings:
            self._learn(reading, profile)
        self.layout = Layout(self._domains, self._used, is_whole=False)
        for pattern in self.patterns:
            for slot, column in (cell for term, _ in pattern.totals for cell in cells_of(term)):
                self.layout[pattern.slots[slot]].summed.add(column)
        self.venues = [Venue.of(party.query, party.engine) for party in self.parties]
        self._sandboxes: dict[Venue, Sandbox] = {}
        self.results_on_nothing: list[list[Row]] = []
        self.sides = [self._side(REFERENCE), self._side(CANDIDATE)]

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()

    def stock_pools(self) -> None:
        pools.offer_ordinary_values(self.layout)
        for pattern in self.patterns:
            pools.offer_values(pattern, self.layout)
        dialects = {party.query.dialect in IGNORES_TEXT_CASE for party in self.parties}
        pools.offer_other_spellings(self.layout, everywhere=len(dialects) > 1)

    def volatile_party(self) -> int | None:
        """The query whose answer depends on chance, or on a clock that cannot be stopped."""
        for index, (party, reading) in enumerate(zip(self.parties, self.readings, strict=True)):
            views = reading.resolved.views.values()
            if party.query.volatility.is_random or any(view.query.volatility for view in views):
                return index
        return None

    def judge(self, rule: Rule, *, trusts_row_order: bool = False) -> Judge:
        return Judge(self.sides[REFERENCE], self.sides[CANDIDATE], rule, trusts_row_order=trusts_row_order)

    def witness(self, database: Database, judge: Judge, needs: tuple[str, ...]) -> Witness | None:
        """None if the rows cannot be made whole, or no longer separate the queries once they are."""
        broken = self.layout.needs(database)
        for whole in completions(database, self.layout, self._whole, broken):
            own = whole[: len(database)]
            if size_of(own) > size_of(database) and not _still_separates(own, judge):
                continue
            views = dict.fromkeys(view for reading in self.readings for view in reading.resolved.views)
            statements = script_statements(self._whole, whole, list(views))
            results = self._checked_results(whole, statements, judge)
            if results is None:
                continue
            stand_in, results = self._confirmed(own, judge, results)
            if results is None:
                return None
            return Witness(
                tables=self._shown(own),
                script="".join(f"{statement};\n" for statement in statements),
                dialect=self.schema.dialect,
                reference_result=results[REFERENCE],
                candidate_result=results[CANDIDATE],
                needs=(*self.layout.needs(own), *needs),
                stand_in=stand_in,
                depends_on_row_order=judge.trusts_row_order,
            )
        return None

    @cached_property
    def _whole(self) -> Layout:
        used = {table.table: set(table.used) for table in self.layout.tables}
        return Layout(self._domains, used, is_whole=True)

    def _learn(self, reading: Reading, profile: Profile | None) -> None:
        for table, columns in reading.used.items():
            self._used.setdefault(table, set()).update(columns)
        for column, kind in pools.usage_of(reading.pattern):
            self._domains.usage.setdefault(column, kind)
        for atom in reading.pattern.atoms if profile else ():
            cells = [arg for arg in atom.args if isinstance(arg, Cell)] if isinstance(atom, Call) else []
            if len(cells) == 2 and isinstance(atom, Call) and atom.name == "=" and profile:
                ends = [
                    (table := reading.pattern.slots[slot], table.columns[column].name)
                    for slot, column in cells
                ]
                self._observe_link(profile, *ends[0], *ends[1]) or self._observe_link(
                    profile, *ends[1], *ends[0]
                )

    def _observe_link(
        self, profile: Profile, child: Table, column: str, parent: Table, parent_column: str
    ) -> bool:
        """Returns whether the column is known to point somewhere, by declaration or by the data."""
        if (child, column) == (parent, parent_column):
            return True
        known = [key for key, _ in self._domains.foreign_keys(child) if column in key.columns]
        if any(self.schema.parent(key) is parent and parent_column in key.parent_columns for key in known):
            return True
        if known or any(
            key.columns == (parent_column,) and self.schema.parent(key) is child
            for key in parent.foreign_keys
        ):
            return False
        if not profile.is_contained(child, column, parent, parent_column):
            return False
        key = ForeignKey(
            columns=(column,),
            parent=parent.name,
            parent_columns=(parent_column,),
            parent_namespace=parent.namespace,
        )
        self._domains.observed_keys.setdefault(child, []).append(key)
        return True

    def _side(self, index: int) -> Side:
        venue, resolved = self.venues[index], self.readings[index].resolved
        try:
            if venue not in self._sandboxes:
                self._sandboxes[venue] = venue.sandbox(self.layout)
        except QueryError as error:
            self.close()
            raise CannotSearchError(
                f"its tables could not be rebuilt: {error}", index, is_its_fault=False
            ) from None
        try:
            side = venue.side(self.parties[index].query, self._sandboxes[venue])
            side.sandbox.load(self.layout.empty())
            self.results_on_nothing.append(side.sandbox.run(side.query.sql).rows)
        except QueryError as error:
            self.close()
            is_certain = not venue.is_stand_in or bool(resolved.unknown_tables)
            raise CannotSearchError(
                str(error).partition("\n\nLINE")[0], index, is_its_fault=is_certain
            ) from None
        return side

    def _checked_results(
        self, whole: Database, statements: list[str], judge: Judge
    ) -> tuple[Result, Result] | None:
        if self.schema.dialect != "sqlite":
            speaks = next(
                (venue for venue in self.venues if venue.spoken == self.schema.dialect), self.venues[0]
            )
            if not engine_accepts(whole, self._whole, speaks):
                return None
        elif all(venue.spoken == "sqlite" for venue in self.venues):
            both = replayed(statements, [party.query for party in self.parties])
            if both is None:
                return None
            expected, actual = (results[:1] if judge.trusts_row_order else results for results in both)
            return (
                None
                if any(judge.same(one, other) for one in expected for other in actual)
                else (expected[0], actual[0])
            )
        elif replayed(statements, []) is None:
            return None
        return judge.run(whole[: len(self.layout.tables)], instant=-1)

    def _confirmed(
        self, database: Database, judge: Judge, results: tuple[Result, Result]
    ) -> tuple[str | None, tuple[Result, Result] | None]:
        """Run what a stand-in found on the real engine, if connected. Also says who still stands in."""
        confirmed, stand_in = list(results), None
        for index, (party, venue) in enumerate(zip(self.parties, self.venues, strict=True)):
            if venue.is_stand_in:
                real = None
                if party.engine is not None and party.engine.dialect == venue.spoken:
                    with suppress(QueryError):
                        own = Venue(venue.spoken, venue.spoken, party.engine)
                        side = own.side(party.query, own.sandbox(self.layout))
                        side.sandbox.load(database)
                        real = side.sandbox.run(side.readings[-1].sql)
                confirmed[index], stand_in = (real, stand_in) if real else (results[index], venue.dialect)
        expected, actual = confirmed
        return stand_in, None if judge.same(expected, actual) else (expected, actual)

    def _shown(self, database: Database) -> tuple[WitnessTable, ...]:
        tables = []
        for layout, rows in zip(self.layout.tables, database, strict=True):
            if layout.is_read:
                shown = [
                    p for p in layout.domains if p in self._used[layout.table] or len(layout.domains) <= 6
                ]
                shown = shown or list(layout.domains)
                is_plain = self.schema.table(layout.table.name) is layout.table
                tables.append(
                    WitnessTable(
                        name=layout.table.name if is_plain else layout.table.qualified_name,
                        columns=tuple(layout.table.columns[position].name for position in shown),
                        rows=tuple(tuple(row[position] for position in shown) for row in rows),
                    )
                )
        return tuple(tables)


def _still_separates(database: Database, judge: Judge) -> bool:
    try:
        finding = judge.examine(database)
    except QueryError:
        return False
    return finding is not None and finding.separates and judge.separates_always(database)
