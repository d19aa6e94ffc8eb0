"""The same rows, stored in other orders."""

from collections.abc import Iterator
from itertools import permutations, product
from math import factorial, prod
from random import Random

from sqlverdict.equivalence.search.layout import Database

_SHUFFLES = 4


def count_orders(database: Database) -> int:
    return prod(factorial(len(rows)) for rows in database)


def every_order(database: Database) -> Iterator[Database]:
    for tables in product(*map(permutations, database)):
        yield [list(rows) for rows in tables]


def some_orders(database: Database) -> Iterator[Database]:
    """Forwards, backwards, with each of the first rows in front, and shuffled."""
    yield database
    yield [rows[::-1] for rows in database]
    for turn in range(1, min(max(map(len, database)), 4)):
        yield [rows[turn % len(rows) :] + rows[: turn % len(rows)] if rows else rows for rows in database]
    random = Random(0)
    for _ in range(_SHUFFLES):
        yield [random.sample(rows, len(rows)) for rows in database]
