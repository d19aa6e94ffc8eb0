"""Fill a database from its recipe. A seed gives the same rows in every process and Python version."""

import sqlite3
from collections.abc import Collection
from datetime import date
from random import Random
from typing import Any

from sqlverdict.env.task import Recipe, Span, TableRecipe, Values
from sqlverdict.sql.dialects import quote_name


def fill(connection: sqlite3.Connection, recipe: Recipe, seed: str, scale: float) -> None:
    """Raises sqlite3.Error if the recipe breaks its own schema."""
    create_tables(connection, recipe)
    with connection:
        for table in recipe.tables:
            columns = ordinary_columns(connection, table, seed, round(table.rows * scale))
            connection.executemany(insert_statement(table, columns), zip(*columns.values(), strict=True))


def create_tables(connection: sqlite3.Connection, recipe: Recipe) -> None:
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # the DDL must reach no file
    connection.execute("PRAGMA foreign_keys = ON")
    connection.executescript(recipe.ddl)


def ordinary_columns(
    connection: sqlite3.Connection, table: TableRecipe, seed: str, rows: int
) -> dict[str, list[object]]:
    """The table's parents must be filled already."""

    def random_for(column: str) -> Random:
        return Random(f"{seed}/{table.name}/{column}")

    columns = {name: _cells(values, random_for(name), rows) for name, values in table.columns}
    for name, keys in parent_keys(connection, table).items():
        if name not in columns:
            # A product of two draws is skewed, so some parents get many children and some get none.
            # They are shuffled first, or else a query could save work by reading only the low keys.
            draw = random_for(name).random
            shuffled = [key for _, key in sorted((draw(), key) for key in keys)] or [None]
            columns[name] = [shuffled[int(draw() * draw() * len(shuffled))] for _ in range(rows)]
    return columns or {"rowid": [None] * rows}


def parent_keys(connection: sqlite3.Connection, table: TableRecipe) -> dict[str, list[Any]]:
    """For each foreign key, the values that it may take."""
    links = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'
    keys = {}
    for name, parent, key in connection.execute(links, [table.name]).fetchall():
        sql = f"SELECT {_quoted(key or 'rowid')} FROM {_quoted(parent)} ORDER BY 1"
        keys[name] = [row[0] for row in connection.execute(sql)]
    return keys


def insert_statement(table: TableRecipe, columns: Collection[str]) -> str:
    names, marks = ", ".join(map(_quoted, columns)), ", ".join("?" * len(columns))
    return f"INSERT INTO {_quoted(table.name)} ({names}) VALUES ({marks})"


def _cells(values: Values, random: Random, rows: int) -> list[object]:
    # Of Random's methods, only random() is promised to keep its sequence across Python versions.
    if isinstance(values, str):
        return [values.replace("{n}", str(n)) for n in range(1, rows + 1)]
    if not isinstance(values, Span):
        return [values[int(random.random() * len(values))] for _ in range(rows)]
    numbers = (values.first + values.step * int(random.random() * values.count) for _ in range(rows))
    return [date.fromordinal(int(n)).isoformat() if values.is_date else round(n, 6) for n in numbers]


def _quoted(name: str) -> str:
    return quote_name(name, "sqlite")
