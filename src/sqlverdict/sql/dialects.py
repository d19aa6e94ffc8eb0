"""Dialect names, and quoting that keeps a name or a text from becoming SQL."""

from functools import cache

from sqlglot import Dialect, Dialects, exp

from sqlverdict.errors import InputError
from sqlverdict.markup.hints import did_you_mean

DEFAULT_DIALECT = "duckdb"
IGNORES_TEXT_CASE = frozenset({"mysql", "tsql", "teradata"})
"""Under their default collation, 'a' equals 'A'."""
_OTHER_NAMES = {
    "postgresql": "postgres",
    "sqlite3": "sqlite",
    "mariadb": "mysql",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "t-sql": "tsql",
}


@cache
def dialect_name(name: str | None) -> str:
    """The sqlglot name of a dialect. None means the default."""
    if name is None:
        return DEFAULT_DIALECT
    lowered = name.strip().lower()
    lowered = _OTHER_NAMES.get(lowered, lowered)
    known = [dialect.value for dialect in Dialects if dialect.value]
    if lowered in known:
        return lowered
    hint = did_you_mean(lowered, known) or f"Choose from: {', '.join(known)}."
    raise InputError(f"unknown dialect {name[:60]!r}. {hint}")


@cache
def get_dialect(name: str) -> Dialect:
    return Dialect.get_or_raise(dialect_name(name))


def quote_name(name: str, dialect: str) -> str:
    if dialect in ("sqlite", "duckdb", "postgres"):
        return '"' + name.replace('"', '""') + '"'
    return exp.to_identifier(name, quoted=True).sql(dialect)


def quote_text(text: str, dialect: str) -> str:
    if dialect in ("sqlite", "duckdb", "postgres"):
        return "'" + text.replace("'", "''") + "'"
    return exp.Literal.string(text).sql(dialect)
