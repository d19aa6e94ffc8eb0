"""The schema as a solver reads it."""

import re
from collections.abc import Sequence

from sqlverdict.schema import Column, Schema, Table
from sqlverdict.sql.dialects import get_dialect, quote_name, quote_text


def schema_text(schema: Schema, tables: Sequence[Table] | None = None) -> str:
    """CREATE statements for `tables`, which give away no other table: not in a key, nor in a view's query."""
    shown = schema.tables if tables is None else tables
    return "\n".join(_Writer(schema, shown).create(table) for table in shown)


class _Writer:
    def __init__(self, schema: Schema, shown: Sequence[Table]) -> None:
        self._schema, self._shown = schema, shown

    def create(self, table: Table) -> str:
        parts = list(map(self._column, table.columns))
        parts += [f"PRIMARY KEY ({self._names(*table.primary_key)})"] if table.primary_key else []
        parts += [f"UNIQUE ({self._names(*key)})" for key in table.unique]
        for key in table.foreign_keys:
            if (parent := self._schema.parent(key)) is not None and parent in self._shown:
                target = f"{self._table(parent)} ({self._names(*key.parent_columns)})"
                parts.append(f"FOREIGN KEY ({self._names(*key.columns)}) REFERENCES {target}")
        parts += [f"CHECK ({check})" for check in table.checks]
        return (
            f"CREATE {'TABLE' if table.view is None else 'VIEW'} {self._table(table)} ({', '.join(parts)});"
        )

    def _column(self, column: Column) -> str:
        labels = ", ".join(quote_text(label, self._schema.dialect) for label in column.enum)
        kind = f"ENUM({labels})" if labels else column.type
        return " ".join(filter(None, (self._names(column.name), kind, "" if column.nullable else "NOT NULL")))

    def _table(self, table: Table) -> str:
        is_in_reach = table.namespace is None or self._schema.table(table.name) is table
        return ("" if is_in_reach else f"{self._names(table.namespace or '')}.") + self._names(table.name)

    def _names(self, *names: str) -> str:
        return ", ".join(
            name if self._is_plain(name) else quote_name(name, self._schema.dialect) for name in names
        )

    def _is_plain(self, name: str) -> bool:
        """A model copies the spelling that it sees, so a name is quoted where a query must quote it."""
        dialect = self._schema.dialect
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or (
            dialect == "postgres" and name != name.lower()
        ):
            return False
        reader = get_dialect(dialect)
        keywords = reader.tokenizer_class.KEYWORDS
        kind = keywords.get(name.upper())
        starts_a_clause = any(f"{name.upper()} {word}" in keywords for word in ("BY", "KEY"))
        return not starts_a_clause and (kind is None or kind in reader.parser_class.TYPE_TOKENS)
