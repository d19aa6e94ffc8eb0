"""Choose the engine that runs a query on generated rows: its own where there is one, else a stand-in."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from sqlverdict.engines import Engine, Result
from sqlverdict.equivalence.search.judge import Side
from sqlverdict.equivalence.search.layout import Layout
from sqlverdict.equivalence.search.mysql_shadow import MySQLSandbox
from sqlverdict.equivalence.search.picks import may_pick_a_row
from sqlverdict.equivalence.search.reading import INSTANTS, resolve_or_list
from sqlverdict.equivalence.search.sandbox import MAX_RESULT_ROWS, Sandbox, SQLiteSandbox
from sqlverdict.equivalence.search.second_database import schema_on
from sqlverdict.equivalence.search.shadow import ShadowSandbox
from sqlverdict.equivalence.search.stand_in import schema_for, transpiled
from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.limits import Limits
from sqlverdict.schema import Schema
from sqlverdict.sql.query import Query
from sqlverdict.workers.memory import outside_the_cap

_STAND_IN = "duckdb"
# Only a query that never ends takes this long on a few rows.
_TIMEOUT_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Venue:
    spoken: str
    """The dialect that the query is written in."""
    dialect: str
    engine: Engine | None = None
    """The user's, if the rows are run there."""

    @classmethod
    def of(cls, query: Query, engine: Engine | None) -> Venue:
        spoken = query.dialect
        if spoken != "sqlite" and engine is not None and engine.dialect == spoken and engine.is_cheap:
            return cls(spoken, spoken, engine)  # it has the user's own types, collations and macros
        return cls(spoken, spoken if spoken == "sqlite" else _STAND_IN)

    @property
    def is_stand_in(self) -> bool:
        return self.spoken != self.dialect

    def schema(self, schema: Schema) -> Schema:
        if self.engine and schema.dialect == self.dialect:
            return schema
        if self.engine and self.engine.is_cheap:
            return schema_on(self.engine.schema(), schema)
        return schema_for(schema, self.spoken, self.dialect)

    def session_zone(self) -> str | None:
        if self.dialect not in ("duckdb", "postgres"):
            return None
        return str(self._run("SELECT current_setting('TimeZone')").rows[0][0])

    def sandbox(self, layout: Layout, zone: str | None = None) -> Sandbox:
        """`zone` is the one that zoned timestamps are written in, if not the session's."""
        original = layout.domains.schema
        own = self.schema(original)
        tables = [own.tables[original.tables.index(table.table)] for table in layout.tables]
        if self.dialect == "sqlite":
            return SQLiteSandbox(layout, tables)
        shadows = MySQLSandbox if self.dialect == "mysql" else ShadowSandbox
        return shadows(layout, tables, self.dialect, self._run, zone)

    def side(self, query: Query, sandbox: Sandbox) -> Side:
        """Raises QueryError if the query cannot be made to run on generated rows alone."""
        schema = self.schema(sandbox.layout.domains.schema)
        readings = [*map(query.at_instant, INSTANTS), query] if query.volatility.clock_reads else [query]
        prepared = []
        for reading in readings:
            spoken = transpiled(reading, self.dialect)
            resolved = resolve_or_list(spoken, schema)
            if resolved.unknown_tables:
                raise QueryError(f"no such table: {resolved.unknown_tables[0].name}")
            prepared.append(sandbox.prepare(spoken, resolved))
        return Side(sandbox, prepared, may_pick_a_row(spoken, resolved))

    def _run(self, sql: str) -> Result:
        engine = self.engine or _empty_duckdb()
        result = engine.execute(sql, max_rows=MAX_RESULT_ROWS, timeout_seconds=_TIMEOUT_SECONDS)
        if result.truncated:
            raise QueryLimitError(f"more than {MAX_RESULT_ROWS:,} rows")
        return result


@cache
def _empty_duckdb() -> Engine:
    with outside_the_cap():
        from sqlverdict.engines.duckdb import EmptyDuckDBEngine

        return EmptyDuckDBEngine(Limits(memory_mb=1024))
