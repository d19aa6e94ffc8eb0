"""Where generated rows are run: a real engine, with nothing written to the user's database."""

from __future__ import annotations

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter
from typing import Any

from sqlverdict.engines import Result
from sqlverdict.equivalence.search.layout import Database, Layout, Record
from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.names.scopes import Resolved
from sqlverdict.schema import Table
from sqlverdict.sql.dialects import quote_name
from sqlverdict.sql.query import Query

MAX_RESULT_ROWS = 20_000
_STEPS_PER_TICK = 10_000
_MAX_TICKS = 200
_MAX_VALUE_BYTES = 1_000_000


class Sandbox(ABC):
    """Its tables are the layout's, in its own dialect. They have no keys, so rows keep the order given."""

    gains_from_batches = False

    def __init__(self, layout: Layout, tables: list[Table], dialect: str) -> None:
        self.layout, self.tables, self.dialect = layout, tables, dialect
        self._violations: list[str] | None = None

    @abstractmethod
    def prepare(self, query: Query, resolved: Resolved) -> Query:
        """The query as `run` needs it. Raises QueryError if it would read anything but generated rows."""

    @abstractmethod
    def load(self, database: Database) -> None: ...

    @abstractmethod
    def run(self, sql: str) -> Result: ...

    @abstractmethod
    def name_of(self, index: int) -> str: ...

    def run_on_each(self, sql: str, databases: list[Database]) -> list[Result]:
        """The query's rows on each database, in no order."""
        results = []
        for database in databases:
            self.load(database)
            results.append(self.run(sql))
        return results

    def close(self) -> None:  # noqa: B027
        """Release what the sandbox holds."""

    def breaks_a_constraint(self) -> bool:
        """Do the loaded rows break a CHECK, an exclusion or a unique expression? Only the engine can say."""
        if self._violations is None:
            self._violations = [
                sql for index in range(len(self.tables)) for sql in self._violations_of(index)
            ]
        return any(self.run(sql).rows for sql in self._violations)

    def _violations_of(self, index: int) -> list[str]:
        table, layout = self.tables[index], self.layout.tables[index]
        source = f"{self.name_of(index)} AS {quote_name(table.name, self.dialect)}"
        queries = [f"SELECT 1 FROM {source} WHERE NOT ({table.checks[n]}\n)" for n in layout.checks]
        for unique in (table.unique_indexes[n] for n in layout.unique_indexes):
            present = " AND ".join(f"({key}) IS NOT NULL" for key in unique.expressions)
            queries.append(
                f"SELECT 1 FROM {source} WHERE ({unique.where or '1 = 1'}) AND {present} "
                f"GROUP BY {', '.join(unique.expressions)} HAVING COUNT(*) > 1"
            )
        for position in layout.used:
            column = table.columns[position]
            name = quote_name(column.name, self.dialect)
            if column.generated and not column.nullable:
                queries.append(f"SELECT 1 FROM {source} WHERE {name} IS NULL")
        for key in table.keys:
            columns = [column for column in (table.columns[p] for p in layout.used) if column.name in key]
            if len(columns) == len(key) and any(column.generated for column in columns):
                names = [quote_name(name, self.dialect) for name in key]
                present = " AND ".join(f"{name} IS NOT NULL" for name in names)
                repeats = f"GROUP BY {', '.join(names)} HAVING COUNT(*) > 1"
                queries.append(f"SELECT 1 FROM {source} WHERE {present} {repeats}")
        return [*queries, *self._conflicts_of(index)]

    def _conflicts_of(self, index: int) -> Iterator[str]:
        table, profile = self.tables[index], self.layout.domains.profile
        if profile is None or self.dialect != "postgres":
            return
        # A column outside the layout is NULL, and so conflicts with nothing.
        absent = "".join(
            f", CAST(NULL AS {column.type}) AS {quote_name(column.name, self.dialect)}"
            for position, column in enumerate(table.columns)
            if position not in self.layout.tables[index].used
        )
        for exclusion in profile.catalog.exclusions:
            if exclusion.table == table.qualified_name:
                keys = "".join(f", {key} AS k{n}" for n, key in enumerate(exclusion.keys))
                rows = (
                    f"(SELECT row_number() OVER () AS n{keys} "
                    f"FROM (SELECT *{absent} FROM {self.name_of(index)}) AS t WHERE {exclusion.where})"
                )
                tests = "".join(f" AND a.k{n} {sign} b.k{n}" for n, sign in enumerate(exclusion.operators))
                yield f"SELECT 1 FROM {rows} AS a JOIN {rows} AS b ON a.n < b.n{tests}"


class ScratchSQLite:
    """An in-memory database whose queries are bounded in steps, not seconds."""

    def __init__(self) -> None:
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        self.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        self._writer = self.connection.cursor()
        self._ticks: list[None] = []
        # Built-in methods only: sqlite3 would swallow a KeyboardInterrupt raised in Python code here.
        self.connection.set_progress_handler(self._ticks.pop, _STEPS_PER_TICK)

    def run(self, sql: str, rows: list[Any] | None = None) -> Result:
        if len(self._ticks) < _MAX_TICKS:
            self._ticks[:] = [None] * _MAX_TICKS
        try:
            cursor = self.connection.execute(sql) if rows is None else self.connection.executemany(sql, rows)
            found = cursor.fetchmany(MAX_RESULT_ROWS + 1)
        except (sqlite3.Error, OverflowError, UnicodeError) as error:
            raise (QueryError if self._ticks else QueryLimitError)(str(error)) from None
        if len(found) > MAX_RESULT_ROWS:
            cursor.close()
            raise QueryLimitError(f"more than {MAX_RESULT_ROWS:,} rows")
        return Result(tuple([column[0] for column in cursor.description or ()]), found)

    def refill(self, delete: str | None, insert: str, rows: Iterable[Any]) -> None:
        """As two calls of `run`, for the search's inner loop."""
        if len(self._ticks) < _MAX_TICKS:
            self._ticks[:] = [None] * _MAX_TICKS
        try:
            if delete:
                self._writer.execute(delete)
            self._writer.executemany(insert, rows)
        except (sqlite3.Error, OverflowError, UnicodeError) as error:
            raise (QueryError if self._ticks else QueryLimitError)(str(error)) from None


class SQLiteSandbox(Sandbox):
    def __init__(self, layout: Layout, tables: list[Table]) -> None:
        super().__init__(layout, tables, "sqlite")
        self._scratch = ScratchSQLite()
        self._scratch.run("PRAGMA automatic_index = OFF")
        self._views: set[str] = set()
        self._refills: list[tuple[str, str, Callable[[Record], Any]]] = []
        self._loaded: Database = layout.empty()
        for index, table_layout in enumerate(layout.tables):
            self._create(index, table_layout.used, list(table_layout.domains))
        self._scratch.run("BEGIN")

    def _create(self, index: int, used: list[int], stored: list[int]) -> None:
        table, name = self.tables[index], self.name_of(index)
        definitions = [
            f"{quote_name(column.name, 'sqlite')} {column.type}"
            + (f" COLLATE {quote_name(column.collation, 'sqlite')}" if column.collation else "")
            + (f" AS ({column.generated}\n)" if column.generated else "")
            for column in (table.columns[position] for position in used)
        ]
        self._scratch.run(f"CREATE TABLE {name} ({', '.join(definitions)})")
        cells = itemgetter(*stored) if len(stored) > 1 else itemgetter(slice(stored[0], stored[0] + 1))
        insert = f"INSERT INTO {name} VALUES ({', '.join('?' * len(stored))})"
        self._refills.append((f"DELETE FROM {name}", insert, cells))

    def name_of(self, index: int) -> str:
        return quote_name(self.tables[index].name, "sqlite")

    def prepare(self, query: Query, resolved: Resolved) -> Query:
        for view in resolved.views:
            if view.name not in self._views:
                self._views.add(view.name)
                names = ", ".join(quote_name(column.name, "sqlite") for column in view.columns)
                listed = f" ({names})" if names else ""
                self._scratch.run(f"CREATE VIEW {quote_name(view.name, 'sqlite')}{listed} AS {view.view}")
        return query

    def load(self, database: Database) -> None:
        # Rows are never changed once made, so a table whose rows are equal is already loaded.
        for index, rows in enumerate(database):
            if rows != (loaded := self._loaded[index]):
                delete, insert, cells = self._refills[index]
                self._loaded[index] = rows
                self._scratch.refill(delete if loaded else None, insert, map(cells, rows))

    def run(self, sql: str) -> Result:
        return self._scratch.run(sql)

    def close(self) -> None:
        self._scratch.connection.close()
