"""Turn separating rows into a witness: made whole, written as a script, and checked again."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property

from sqlverdict.engines import Result
from sqlverdict.equivalence.search.arena import CANDIDATE, REFERENCE, Arena, CannotSearchError
from sqlverdict.equivalence.search.complete import completions, engine_accepts, replayed
from sqlverdict.equivalence.search.judge import Judge
from sqlverdict.equivalence.search.layout import Database, Layout
from sqlverdict.equivalence.search.mysql_order import reads_rows_as_listed
from sqlverdict.equivalence.search.script import script_statements
from sqlverdict.equivalence.search.shrink import size_of
from sqlverdict.equivalence.search.venue import Venue
from sqlverdict.equivalence.witness import Witness, WitnessTable
from sqlverdict.errors import QueryError


class Certifier:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena

    def witness(self, database: Database, judge: Judge, needs: tuple[str, ...]) -> Witness | None:
        """None if the rows cannot be made whole, or no longer separate the queries once they are.

        Raises CannotSearchError if no rows at all could be shown to obey the schema.
        """
        broken = self._arena.layout.needs(database)
        for whole in completions(database, self._arena.layout, self._whole, broken):
            own = whole[: len(database)]
            if size_of(own) > size_of(database) and not _still_separates(own, judge):
                continue
            views = dict.fromkeys(view for reading in self._arena.readings for view in reading.resolved.views)
            queries = [party.query for party in self._arena.parties]
            if judge.trusts_row_order and not reads_rows_as_listed(queries, self._whole, whole):
                continue
            statements = script_statements(self._whole, whole, list(views), queries)
            results = self._checked_results(whole, statements, judge)
            if results is None:
                continue
            stand_in, results = self._confirmed(own, judge, results)
            if results is None:
                return None
            return Witness(
                tables=self._shown(own),
                script="".join(f"{statement};\n" for statement in statements),
                dialect=self._arena.schema.dialect,
                reference_result=results[REFERENCE],
                candidate_result=results[CANDIDATE],
                needs=(*self._arena.layout.needs(own), *needs),
                stand_in=stand_in,
                depends_on_row_order=judge.trusts_row_order,
            )
        if not self._can_check_rows:
            reason = "a constraint of its tables cannot be checked"
            raise CannotSearchError(reason, REFERENCE, is_its_fault=False)
        return None

    @cached_property
    def _can_check_rows(self) -> bool:
        nothing = self._whole.empty()
        if self._arena.schema.dialect == "sqlite":
            return replayed(script_statements(self._whole, nothing, [], []), []) is not None
        return engine_accepts(nothing, self._whole, self._venue_of_schema)

    @property
    def _venue_of_schema(self) -> Venue:
        venues = self._arena.venues
        return next((venue for venue in venues if venue.spoken == self._arena.schema.dialect), venues[0])

    @cached_property
    def _whole(self) -> Layout:
        used = {table.table: set(table.used) for table in self._arena.layout.tables}
        return Layout(self._arena.layout.domains, used, is_whole=True)

    def _checked_results(
        self, whole: Database, statements: list[str], judge: Judge
    ) -> tuple[Result, Result] | None:
        if self._arena.schema.dialect != "sqlite":
            if not engine_accepts(whole, self._whole, self._venue_of_schema):
                return None
        elif all(venue.spoken == "sqlite" for venue in self._arena.venues):
            both = replayed(statements, [party.query for party in self._arena.parties])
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
        return judge.run(whole[: len(self._arena.layout.tables)], instant=-1)

    def _confirmed(
        self, database: Database, judge: Judge, results: tuple[Result, Result]
    ) -> tuple[str | None, tuple[Result, Result] | None]:
        """Run what a stand-in found on the real engine, if connected. Also says who still stands in."""
        confirmed, stand_in = list(results), None
        for index, (party, venue) in enumerate(zip(self._arena.parties, self._arena.venues, strict=True)):
            if venue.is_stand_in:
                real = None
                if party.engine is not None and party.engine.dialect == venue.spoken:
                    with suppress(QueryError):
                        own = Venue(venue.spoken, venue.spoken, party.engine)
                        side = own.side(party.query, own.sandbox(self._arena.layout))
                        side.sandbox.load(database)
                        real = side.sandbox.run(side.readings[-1].sql)
                confirmed[index], stand_in = (real, stand_in) if real else (results[index], venue.dialect)
        expected, actual = confirmed
        return stand_in, None if judge.same(expected, actual) else (expected, actual)

    def _shown(self, database: Database) -> tuple[WitnessTable, ...]:
        tables = []
        for layout, rows in zip(self._arena.layout.tables, database, strict=True):
            if layout.is_read:
                shown = [
                    p
                    for p in layout.domains
                    if p in self._arena.used[layout.table] or len(layout.domains) <= 6
                ]
                shown = shown or list(layout.domains)
                is_plain = self._arena.schema.table(layout.table.name) is layout.table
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
