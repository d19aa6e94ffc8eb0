"""Make a separating database whole: every required column, every parent row, and a script that was run."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from random import Random

from sqlverdict.engines import Result
from sqlverdict.equivalence.search.layout import Database, Layout
from sqlverdict.equivalence.search.rows import RowMaker, Style
from sqlverdict.equivalence.search.sandbox import ScratchSQLite
from sqlverdict.equivalence.search.venue import Venue
from sqlverdict.errors import QueryError
from sqlverdict.sql.query import Query

_ATTEMPTS = 6


def completions(database: Database, layout: Layout, whole: Layout, broken: list[str]) -> Iterator[Database]:
    """Ways to fill in the rows, plainest first. `broken` are the observed facts that they already break."""
    maker = RowMaker(whole, Random(0))
    parents_first = sorted(layout.tables, key=lambda table: len(whole[table.table].links))
    for attempt in range(_ATTEMPTS):
        maker.start(Style(is_tidy=attempt < 2, nulls=0.15 * (attempt > 3), relaxed=frozenset(broken)))
        for table in parents_first:
            for row in database[table.index]:
                maker.add_alone(whole[table.table], {position: row[position] for position in table.domains})
        is_kept = all(
            len(maker.database[table.index]) == len(database[table.index]) for table in layout.tables
        )
        if is_kept and maker.repair() and whole.obeys_declared(maker.database):
            yield maker.database


def engine_accepts(database: Database, whole: Layout, venue: Venue) -> bool:
    """For an engine that cannot be written to: every value casts to its type, and no constraint is broken."""
    with closing(venue.sandbox(whole)) as sandbox:
        try:
            sandbox.load(database)
            for index, rows in enumerate(database):
                if rows:
                    sandbox.run(f"SELECT * FROM {sandbox.name_of(index)}")
            return not sandbox.breaks_a_constraint()
        except QueryError:
            return False


def replayed(statements: list[str], queries: list[Query]) -> list[list[Result]] | None:
    """Run a SQLite script as a user would, then each query with the tables scanned forwards and backwards."""
    scratch = ScratchSQLite()
    with closing(scratch.connection):
        try:
            for statement in ("PRAGMA foreign_keys = ON", *statements):
                scratch.run(statement)
            forwards = [scratch.run(query.sql) for query in queries]
            scratch.run("PRAGMA reverse_unordered_selects = ON")
            return [[first, scratch.run(query.sql)] for first, query in zip(forwards, queries, strict=True)]
        except QueryError:
            return None
