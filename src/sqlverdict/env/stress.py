"""Databases that a recipe's schema allows, but that its ordinary rows never come near.

The search's tables have a few rows each, and the hidden databases have only usual values. A fault that needs
both many rows and unusual ones, such as an integer division of a sum, shows on neither.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from math import ceil
from random import Random
from typing import Any, NamedTuple, TypeVar

from sqlglot.tokens import TokenType

from sqlverdict.env.generate import create_tables, insert_statement, ordinary_columns, parent_keys
from sqlverdict.env.task import Recipe, Span, TableRecipe, Values
from sqlverdict.sql.query import Query

_T = TypeVar("_T")
_Cells = list[Any]

_CROWD_ROWS = 1100
_MOST_ROWS = 4000
# Powers of two, so that a sum is exact in any order.
_SMALL_FRACTION, _TINY_FRACTION = 2**-6, 2**-10


class _Column(NamedTuple):
    """A column's ordinary cells, and what is needed to replace them."""

    cells: _Cells
    values: Values
    centre: Any
    """A value that the reference names, or else any ordinary one."""
    is_text: bool
    random: Random

    def neighbour(self, distance: int) -> object:
        if not isinstance(self.values, Span):
            return self.centre
        if self.values.is_date:
            day = date.fromisoformat(self.centre).toordinal() + distance
            return date.fromordinal(min(max(day, 1), date.max.toordinal())).isoformat()
        return round(self.centre) + distance * (1 if self.values.step % 1 == 0 else _SMALL_FRACTION)


def _close(column: _Column) -> _Cells:
    """Numbers and days huddle around one value, so averages fall just beside it."""
    if not isinstance(column.values, Span):
        return column.cells
    return [column.neighbour(_pick(column.random, (-1, 0, 0, 1, 1))) for _ in column.cells]


def _wild(column: _Column) -> _Cells:
    """Some cells are zero, negative, huge, long ago, missing, or another spelling of a usual text."""
    random = column.random
    return [_pick(random, _extremes(c, column)) if random.random() < 0.12 else c for c in column.cells]


def _crowd(distance: int) -> Callable[[_Column], _Cells]:
    def cells(column: _Column) -> _Cells:
        """One large group of equal rows but for one, so its average is off by less than a rounding."""
        if isinstance(column.values, str):
            return column.cells
        return [column.neighbour(0 if row else distance) for row in range(len(column.cells))]

    return cells


def _extremes(cell: Any, column: _Column) -> Sequence[object]:
    if not isinstance(span := column.values, Span):
        if not column.is_text:
            return (None,)
        text = cell or ""
        fresh = f"{text} {int(column.random.random() * 1000)}"
        return None, "", text.swapcase(), f"{text} ", fresh, fresh, fresh
    if span.is_date:
        return None, "1901-01-01", "1969-12-31", "2099-12-31"
    least = 1 if span.step % 1 == 0 else _TINY_FRACTION
    return None, 0, 0, least, -cell, cell + least, round(cell) * 1000


class _Style(NamedTuple):
    cells: Callable[[_Column], _Cells]
    scale: float | None
    """None for one row in each parent table, and a crowd in the others."""


# The cheapest first. One is as large as the visible database, so that size is no sign of usual values.
STYLES = (
    _Style(_close, 0.15),
    _Style(_wild, 0.15),
    _Style(_crowd(1), None),
    _Style(_crowd(-1), None),
    _Style(_wild, 1.0),
)
# Each style's sizes. A fifth of a crowd still moves an average by less than 0.005.
DIVISORS = (1, 5, 25, 125)


def fill_for_stress(
    connection: sqlite3.Connection, recipe: Recipe, reference: Query, index: int, divisor: int
) -> None:
    """The engine enforces the schema: a row that breaks it gives way to an ordinary one."""
    style, seed = STYLES[index], f"stress/{index}"
    literals = [t.text for t in reference.tokens if t.token_type in (TokenType.STRING, TokenType.NUMBER)]
    create_tables(connection, recipe)
    links = 'SELECT lower(l."table") FROM sqlite_master AS t, pragma_foreign_key_list(t.name) AS l'
    parents = {name for (name,) in connection.execute(links)}
    with connection:
        for table in recipe.tables:
            if style.scale is None:
                rows = 1 if table.name.lower() in parents else _CROWD_ROWS
            else:
                rows = min(round(table.rows * style.scale) or table.rows, _MOST_ROWS)
            _fill_table(connection, table, ceil(rows / divisor), style, seed, literals)


def _fill_table(
    connection: sqlite3.Connection, table: TableRecipe, rows: int, style: _Style, seed: str, named: list[str]
) -> None:
    random = Random(f"{seed}/{table.name}")
    # Parents get other keys here, so links are drawn from them even if the recipe spells them out.
    links = parent_keys(connection, table)
    table = replace(table, columns=tuple(each for each in table.columns if each[0] not in links))
    types = dict(
        connection.execute("SELECT lower(name), upper(type) FROM pragma_table_info(?)", [table.name])
    )
    ordinary = ordinary_columns(connection, table, seed, rows)
    if (key := _automatic_key(connection, table)) and key not in ordinary:
        ordinary.pop("rowid", None)
        # Sparse, and some below zero.
        ordinary[key] = [(row - rows // 4) * 7919 for row in range(rows)]
    stressed = dict(ordinary)
    for name, values in table.columns if rows else ():
        centres = [each for each in (_as_cell(text, values) for text in named) if each is not None]
        # The largest number, since small ones are mostly counts and decimal places.
        is_number = isinstance(values, Span) and not values.is_date
        centre = (max(centres) if is_number else centres[0]) if centres else ordinary[name][0]
        is_text = any(word in types.get(name.lower(), "") for word in ("CHAR", "CLOB", "TEXT"))
        stressed[name] = style.cells(_Column(ordinary[name], values, centre, is_text, random))
    insert = insert_statement(table, ordinary)
    for row, fallback in zip(
        *(zip(*each.values(), strict=True) for each in (stressed, ordinary)), strict=True
    ):
        try:
            connection.execute(insert, row)
        except (sqlite3.IntegrityError, OverflowError):
            with suppress(sqlite3.IntegrityError):
                connection.execute(insert, fallback)


def _automatic_key(connection: sqlite3.Connection, table: TableRecipe) -> str | None:
    """The column that SQLite would number from 1."""
    sql = "SELECT name, upper(type) FROM pragma_table_info(?) WHERE pk"
    match connection.execute(sql, [table.name]).fetchall():
        case [(name, "INTEGER")]:
            return str(name)
    return None


def _as_cell(literal: str, values: Values) -> Any:
    """None unless the column's ordinary values reach this one."""
    if not isinstance(values, Span):
        return literal if isinstance(values, tuple) and literal in values else None
    with suppress(ValueError):
        number = date.fromisoformat(literal).toordinal() if values.is_date else float(literal)
        if values.first <= number <= values.first + values.step * (values.count - 1):
            return literal if values.is_date else number
    return None


def _pick(random: Random, options: Sequence[_T]) -> _T:
    return options[int(random.random() * len(options))]
