"""The contract that every engine keeps."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

from sqlverdict.limits import DEFAULT_LIMITS, Limits
from sqlverdict.schema import Schema
from sqlverdict.sql.query import Query

Row = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Result:
    """The rows of a query, as the driver's Python values."""

    columns: tuple[str, ...]
    """Names may repeat. Empty only if an `execute_fn` gave neither names nor rows."""
    rows: list[Row]
    truncated: bool = False
    """True if the query has more rows than these."""


@dataclass(frozen=True, slots=True)
class Plan:
    """How the engine would run a query. Making it runs nothing."""

    text: str
    full_scans: tuple[str, ...] = ()
    """The tables that are read whole."""
    estimated_rows: int | None = None


class Engine(ABC):
    """A read-only view of one database. Threads may share it; their calls take turns.

    A query that does not run raises QueryError: RejectedSqlError if it is not one read-only query,
    QueryLimitError if it ran out of time or memory. A lost connection raises DatabaseUnavailableError,
    and the next call connects again.
    """

    dialect: str
    label: str
    """Names the database in messages and logs. Never holds a password."""
    version: str
    limits: Limits = DEFAULT_LIMITS
    warnings: tuple[str, ...] = ()
    """What the user should know about this connection's safety."""

    _schema: Schema | None = None

    def execute(
        self, sql: str | Query, *, max_rows: int | None = None, timeout_seconds: float | None = None
    ) -> Result:
        """Run one query. Rows past `max_rows` are not fetched, and the result says that it is truncated."""
        limit = self.limits.max_rows if max_rows is None else max_rows
        seconds = self.limits.timeout_seconds if timeout_seconds is None else timeout_seconds
        with closing(self._batches(self._intake(sql), limit + 1, seconds)) as batches:
            result = next(batches)
        if len(result.rows) <= limit:
            return result
        return Result(result.columns, result.rows[:limit], truncated=True)

    def stream(
        self, sql: str | Query, *, batch_rows: int = 20_000, timeout_seconds: float | None = None
    ) -> Generator[Result]:
        """Yield the whole result in batches, at least one. Exhaust or close it before the next call.

        The time limit holds for each batch, so a large result is not cut short.
        """
        seconds = self.limits.timeout_seconds if timeout_seconds is None else timeout_seconds
        return self._batches(self._intake(sql), batch_rows, seconds)

    def explain(self, sql: str | Query) -> Plan:
        return self._explain(self._intake(sql))

    def schema(self) -> Schema:
        """Tables and views with their types and keys. Read once."""
        if self._schema is None:
            self._schema = self._read_schema()
        return self._schema

    @abstractmethod
    def close(self) -> None:
        """Release the connection. A borrowed one stays open."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    def _intake(self, sql: str | Query) -> Query:
        if isinstance(sql, Query):
            # Another dialect may split the same text into other tokens.
            return sql if sql.dialect == self.dialect else Query(sql.text, self.dialect)
        return Query(sql, self.dialect)

    @abstractmethod
    def _batches(self, query: Query, size: int, timeout_seconds: float) -> Generator[Result]:
        """Run the query and yield at least one batch. Every batch but the last has `size` rows."""

    @abstractmethod
    def _explain(self, query: Query) -> Plan: ...

    @abstractmethod
    def _read_schema(self) -> Schema: ...
