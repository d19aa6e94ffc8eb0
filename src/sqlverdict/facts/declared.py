"""One declared constraint, as something that a proof relies on and that data may break."""

from __future__ import annotations

from dataclasses import dataclass

from sqlverdict.schema import ForeignKey, Table


def column_list(table: str, columns: tuple[str, ...]) -> str:
    return f"{table}.{columns[0]}" if len(columns) == 1 else f"{table}({', '.join(columns)})"


@dataclass(frozen=True, slots=True)
class NotNull:
    table: Table
    column: str

    def __str__(self) -> str:
        return f"{self.table.name}.{self.column} is never NULL"


@dataclass(frozen=True, slots=True)
class Unique:
    """Among the rows that have no NULL in these columns."""

    table: Table
    columns: tuple[str, ...]

    def __str__(self) -> str:
        return f"{column_list(self.table.name, self.columns)} is unique"


@dataclass(frozen=True, slots=True)
class References:
    table: Table
    key: ForeignKey

    def __str__(self) -> str:
        child = column_list(self.table.name, self.key.columns)
        return f"every {child} is in {column_list(self.key.parent, self.key.parent_columns)}"


Constraint = NotNull | Unique | References
