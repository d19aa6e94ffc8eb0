"""Carry a query and its schema over to an engine that stands in for their own."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from sqlglot import ErrorLevel, exp
from sqlglot.errors import SqlglotError

from sqlverdict.errors import QueryError
from sqlverdict.schema import Column, Kind, Schema, Table, UniqueIndex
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
_AVERAGES_INTEGERS_AS_INTEGERS = frozenset({"tsql", "fabric", "redshift"})


def transpiled(query: Query, dialect: str) -> Query:
    """Raises QueryError if sqlglot cannot say the same in the other dialect."""
    if query.dialect == dialect:
        return query
    if query.tree is None:
        raise QueryError("it could not be parsed")
    tree = query.tree.copy()
    if dialect == "duckdb":
        for node in reversed(list(tree.find_all(exp.Div, exp.Avg, exp.Like))):
            _keep_meaning(node, query.dialect)
    try:
        return Query(tree.sql(dialect, copy=False, unsupported_level=ErrorLevel.RAISE), dialect)
    except (SqlglotError, RecursionError, ValueError) as error:
        raise QueryError(f"it has no translation to {dialect}: {error}") from None


def _keep_meaning(node: exp.Expr, source: str) -> None:
    """Mend what sqlglot leaves to the types, which it does not know."""
    if isinstance(node, exp.Like):
        if source in IGNORES_TEXT_CASE or source == "sqlite":
            node.replace(exp.ILike(**node.args))
    elif isinstance(node, exp.Div):
        divisor = node.expression
        if node.args.get("safe"):
            divisor = exp.Nullif(this=divisor, expression=exp.Literal.number(0))
        elif not divisor.is_number:  # DuckDB would carry on with infinity where the other engine stops
            failure = exp.Anonymous(this="error", expressions=[exp.Literal.string("division by zero")])
            divisor = exp.case().when(exp.paren(divisor).eq(0), failure).else_(divisor)
        # DuckDB's // truncates between integers and divides plainly otherwise, as these dialects' / does.
        operator = exp.IntDiv if node.args.get("typed") else exp.Div
        node.replace(operator(this=node.this, expression=divisor))
    elif source in _AVERAGES_INTEGERS_AS_INTEGERS and not isinstance(node.parent, exp.Window | exp.Filter):
        total, count = exp.Sum(this=node.this), exp.Count(this=node.this.copy())
        node.replace(exp.Paren(this=exp.IntDiv(this=total, expression=count)))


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
        if column.kind in _DUCKDB_TYPES:
            return _DUCKDB_TYPES[column.kind]
    return _TYPES.get(column.kind, "TEXT") + " PRECISION" * (
        dialect == "postgres" and _TYPES.get(column.kind) == "DOUBLE"
    )
