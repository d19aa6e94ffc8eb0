"""Shadows for MySQL and MariaDB, whose CAST knows few types and would make every collation explicit.

JSON_TABLE declares its columns as CREATE TABLE does, so they compare, pad and overflow as the real ones do.
"""

from __future__ import annotations

import json
import re

from sqlverdict.equivalence.search.layout import Record
from sqlverdict.equivalence.search.shadow import ShadowSandbox
from sqlverdict.schema import Column, Kind, Table
from sqlverdict.sql.dialects import quote_name, quote_text

# With a LIMIT, the server stores the rows as a table, and does not merge JSON_TABLE into the query's joins.
_AS_A_TABLE = "LIMIT 1000000"
_CAST_TYPES = {Kind.INTEGER: "SIGNED", Kind.FLOAT: "DOUBLE"}


class MySQLSandbox(ShadowSandbox):
    def _portable_rows(self, table: Table, stored: list[int], rows: list[Record]) -> str:
        columns = [table.columns[position] for position in stored]
        cells = [[_cell(row[p], table.columns[p]) for p in stored] for row in rows]
        declared = (
            f"{quote_name(column.name, 'mysql')} {_declared_type(column)} PATH '$[{n}]' ERROR ON ERROR"
            for n, column in enumerate(columns)
        )
        source = f"JSON_TABLE({_text(json.dumps(cells))}, '$[*]' COLUMNS ({', '.join(declared)}))"
        return f"SELECT * FROM (SELECT * FROM {source} AS j {_AS_A_TABLE}) AS v"

    def _typed(self, value: str, column: Column) -> str:
        """Only generated columns need their type; the others come typed."""
        if column.generated and column.kind in (Kind.DECIMAL, Kind.DATE):
            value = f"CAST({value} AS {column.type.removesuffix(' unsigned')})"
        elif column.generated and column.kind in _CAST_TYPES:
            value = f"CAST({value} AS {_CAST_TYPES[column.kind]})"
        elif column.generated and column.collation:
            value = f"CONVERT({value} USING {_character_set(column.collation)}) COLLATE {column.collation}"
        return f"({value}) AS {quote_name(column.name, 'mysql')}"

    def _violations_of(self, index: int) -> list[str]:
        """Also keys over text: to most collations, 'a', 'A' and 'a ' are one value."""
        table, queries = self.tables[index], super()._violations_of(index)
        used = [table.columns[position] for position in self.layout.tables[index].used]
        for key in table.keys:
            columns = [column for column in used if column.name in key]
            if len(columns) == len(key) and any(column.kind is Kind.TEXT for column in columns):
                names = ", ".join(quote_name(name, "mysql") for name in key)
                queries.append(
                    f"SELECT 1 FROM {self.name_of(index)} GROUP BY {names} "
                    f"HAVING COUNT(*) > 1 AND COUNT(DISTINCT {names}) > 0"
                )
        return queries


def _cell(value: object, column: Column) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, bytes):
        return value.decode("ascii")  # only letters are ever generated
    return json.loads(value) if isinstance(value, str) and column.type.lower() == "json" else value


def _text(text: str) -> str:
    """A backslash means one thing or another by the server's mode."""
    return f"_utf8mb4 x'{text.encode().hex()}'" if "\\" in text else quote_text(text, "mysql")


def _character_set(collation: str) -> str:
    return collation.partition("_")[0]


def _declared_type(column: Column) -> str:
    name = column.type.lower()
    if column.enum:  # MariaDB allows none here. `mysql_types` keeps out the queries that could tell.
        name = f"varchar({max(1, *map(len, column.enum))})"
    elif re.fullmatch(r"bit(\(\d+\))?", name):
        name = "bigint unsigned"
    elif column.kind in (Kind.UUID, Kind.OTHER):
        name = "char(45)"
    if column.collation:
        name += f" CHARACTER SET {_character_set(column.collation)} COLLATE {column.collation}"
    return name
