"""The names of a schema, as a query has to write them."""

import re

from sqlverdict.schema import Schema, Table
from sqlverdict.sql.dialects import get_dialect, quote_name

_PLAIN_NAME = re.compile(r"[a-z_][a-z0-9_]*")
_FOLDS_TO_LOWER_CASE = ("postgres", "redshift")


def written_name(name: str, dialect: str) -> str:
    """In quotes only where it needs them."""
    folded = name if dialect in _FOLDS_TO_LOWER_CASE else name.lower()
    is_plain = _PLAIN_NAME.fullmatch(folded) and not _is_keyword(folded, dialect)
    return name if is_plain else quote_name(name, dialect)


def shortest_name(table: Table, schema: Schema) -> str:
    """With its namespace, where the bare name would find another table or none. Never in quotes."""
    return table.name if schema.table(table.name) is table else table.qualified_name


def written_table(schema: Schema, table: Table) -> str:
    """With its namespace, unless the bare name finds it."""
    is_found = schema.table(table.name) is table and (
        bool(schema.search_path) or len({each.namespace for each in schema.tables}) == 1
    )
    names = [table.name] if is_found or not table.namespace else [table.namespace, table.name]
    return ".".join(written_name(name, schema.dialect) for name in names)


def _is_keyword(name: str, dialect: str) -> bool:
    reader = get_dialect(dialect)
    if reserved := reader.generator_class.RESERVED_KEYWORDS:
        return name in reserved
    # sqlglot lists none for PostgreSQL or SQLite. DuckDB's are PostgreSQL's, less the name of the account.
    if name == "user" or name in get_dialect("duckdb").generator_class.RESERVED_KEYWORDS:
        return True
    keywords = reader.tokenizer_class.KEYWORDS
    kind = keywords.get(name.upper())
    starts_a_clause = any(f"{name.upper()} {word}" in keywords for word in ("BY", "KEY"))
    return starts_a_clause or not (kind is None or kind in reader.parser_class.TYPE_TOKENS)
