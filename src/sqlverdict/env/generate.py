"""Fill a database from its recipe. A seed gives the same rows in every process and Python version."""

import sqlite3
from datetime import date
from random import Random

from sqlverdict.env.task import Recipe, Span, TableRecipe, Values
from sqlverdict.sql.dialects import quote_name


def fill(connection: sqlite3.Connection, recipe: Recipe, seed: str, scale: float) -> None:
    """Raises sqlite3.Error if the recipe breaks its own schema."""
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # the DDL must reach no file
    connection.execute("PRAGMA foreign_keys = ON")
    connection.executescript(recipe.ddl)
    with connection:
        for table in recipe.tables:
            _fill_table(connection, table, seed, round(table.rows * scale))


def _fill_table(connection: sqlite3.Connection, table: TableRecipe, seed: str, rows: int) -> None:
    def random_for(column: str) -> Random:
        return Random(f"{seed}/{table.name}/{column}")

    columns = {name: _cells(values, random_for(name), rows) for name, values in table.columns}
    links = 'SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)'
    for name, parent, key in connection.execute(links, [table.name]).fetchall():
        if name not in columns:
            sql = f"SELECT {_quoted(key or 'rowid')} FROM {_quoted(parent)} ORDER BY 1"
            keys, random = [row[0] for row in connection.execute(sql)] or [None], random_for(name)
            # A product of two draws is skewed, so some parents get many children and some get none.
            columns[name] = [keys[int(random.random() * random.random() * len(keys))] for _ in range(rows)]
    columns = columns or {"rowid": [None] * rows}
    names, marks = ", ".join(map(_quoted, columns)), ", ".join("?" * len(columns))
    insert = f"INSERT INTO {_quoted(table.name)} ({names}) VALUES ({marks})"
    connection.executemany(insert, zip(*columns.values(), strict=True))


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
