"""Carry a query and its schema over to an engine that stands in for their own."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from sqlglot import ErrorLevel
from sqlglot.errors import SqlglotError

from sqlverdict.equivalence.search.column_type import is_zoned
from sqlverdict.equivalence.search.compound import element_type
from sqlverdict.equivalence.search.meaning import keep_meaning
from sqlverdict.errors import QueryError
from sqlverdict.schema import Column, Kind, Schema, Table, UniqueIndex
from sqlverdict.schema.kinds import kind_of
from sqlverdict.sql.dialects import IGNORES_TEXT_CASE, quote_text
from sqlverdict.sql.query import Query

_TYPES = {
    Kind.INTEGER: "INTEGER",
    Kind.DECIMAL: "DOUBLE",
    Kind.FLOAT: "DOUBLE",
    Kind.BOOLEAN: "BOOLEAN",
    Kind.DATE: "DATE",
    Kind.TIME: "TIME",
    Kind.TIMESTAMP: "TIMESTAMP",
    Kind.BINARY: "BLOB",
}
_DUCKDB_TYPES = {Kind.INTERVAL: "INTERVAL", Kind.UUID: "UUID", Kind.JSON: "JSON", Kind.LIST: "VARCHAR[]"}


def transpiled(query: Query, dialect: str) -> Query:
    """Raises QueryError if sqlglot cannot say the same in the other dialect."""
    if query.dialect == dialect:
        return query
    if query.tree is None:
        raise QueryError("it could not be parsed")
    tree = query.tree.copy()
    if dialect == "duckdb":
        keep_meaning(tree, query.dialect)
    try:
        return Query(tree.sql(dialect, copy=False, unsupported_level=ErrorLevel.RAISE), dialect)
    except (SqlglotError, RecursionError, ValueError) as error:
        raise QueryError(f"it has no translation to {dialect}: {error}") from None


@lru_cache(maxsize=16)
def schema_for(schema: Schema, spoken: str, dialect: str) -> Schema:
    """The same tables in the same order, on a `dialect` engine, for a query that was written in `spoken`."""
    ignores_case = spoken in IGNORES_TEXT_CASE
    if schema.dialect == dialect and not ignores_case:
        return schema
    tables = tuple(_table(table, schema.dialect, dialect, ignores_case) for table in schema.tables)
    return replace(schema, tables=tables, dialect=dialect)


def _table(table: Table, source: str, dialect: str, ignores_case: bool) -> Table:
    def translated(sql: str) -> str:
        try:
            return transpiled(Query(sql, source), dialect).sql
        except QueryError:
            return sql  # the engine refuses it if it is ever needed

    def expression(sql: str) -> str:
        return translated(f"SELECT {sql}").removeprefix("SELECT ")

    def column(original: Column) -> Column:
        collation = (original.collation or "").lower()
        is_blind = bool(re.search("nocase|_ci|-ci", collation)) if collation else ignores_case
        is_blind |= original.type.lower().endswith("citext")
        return replace(
            original,
            type=original.type if source == dialect else _type(original, dialect),
            collation="NOCASE" if is_blind and original.kind is Kind.TEXT and not original.enum else None,
            generated=original.generated and expression(original.generated),
        )

    return replace(
        table,
        columns=tuple(map(column, table.columns)),
        checks=tuple(map(expression, table.checks)),
        unique_indexes=tuple(
            UniqueIndex(
                expressions=tuple(map(expression, index.expressions)),
                where=index.where and expression(index.where),
            )
            for index in table.unique_indexes
        ),
        view=table.view and translated(table.view),
    )


def _type(column: Column, dialect: str) -> str:
    if dialect == "duckdb":
        size = re.search(r"\((\d+)(,\s*\d+)?\)", column.type)
        if column.enum:
            return f"ENUM({', '.join(quote_text(label, dialect) for label in column.enum)})"
        if column.kind is Kind.DECIMAL and size and int(size[1]) <= 38:
            return f"DECIMAL{size[0]}"
        if column.kind is Kind.INTEGER and re.search("big|64|8|long", column.type.lower()):
            return "BIGINT"
        if is_zoned(column):
            return "TIMESTAMPTZ"
        if element := element_type(column.type):
            item = replace(column, type=element, kind=kind_of(element, "postgres"))
            return f"{_type(item, dialect)}[]"
        if column.kind in _DUCKDB_TYPES:
            return _DUCKDB_TYPES[column.kind]
    return _TYPES.get(column.kind, "TEXT") + " PRECISION" * (
        dialect == "postgres" and _TYPES.get(column.kind) == "DOUBLE"
    )
