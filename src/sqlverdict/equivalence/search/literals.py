"""Write generated values as SQL."""

from __future__ import annotations

from typing import Any

from sqlglot import exp

from sqlverdict.equivalence.search.compound import list_text
from sqlverdict.schema import Column, Kind
from sqlverdict.sql.dialects import quote_text

# These take a string wherever a date, a list or another type is due.
_COERCE_TEXT = frozenset({"sqlite", "duckdb", "postgres", "mysql", "tsql", "redshift"})


def as_text(value: Any, dialect: str) -> str:
    """A string literal that the engine casts to the value."""
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        text = value.decode("ascii")  # only letters are ever generated
    elif isinstance(value, tuple):
        text = list_text(value, dialect)
    else:
        text = str(value).lower() if isinstance(value, bool) else str(value)
    return quote_text(text, dialect)


def as_literal(value: Any, column: Column, dialect: str) -> str:
    """For an INSERT into this column."""
    if isinstance(value, bool):
        return str(int(value)) if dialect in ("sqlite", "tsql") else str(value).upper()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, bytes) and dialect not in ("duckdb", "postgres"):
        return exp.HexString(this=value.hex()).sql(dialect)
    text = as_text(value, dialect)
    if value is None or dialect in _COERCE_TEXT or column.kind is Kind.TEXT:
        return text
    return f"CAST({text} AS {column.type})"
