"""The same rows, stored in other orders."""

from collections.abc import Iterator
from itertools import permutations, product
from math import factorial, prod
from random import Random

from sqlverdict.equivalence.search.layout import Database, Layout


class RowOrders:
    def __init__(self, database: Database, layout: Layout) -> None:
        self._tables = [(rows, table.is_read) for rows, table in zip(database, layout.tables, strict=True)]
        self.count = prod(factorial(len(rows)) for rows, is_read in self._tables if is_read)

    def up_to(self, limit: int) -> Iterator[Database]:
        """All of them if there are no more than this. Otherwise forwards, backwards, and shuffled."""
        if self.count <= limit:
            for tables in product(
                *(permutations(rows) if is_read else [rows] for rows, is_read in self._tables)
            ):
                yield [list(rows) for rows in tables]
            return
        yield [rows for rows, _ in self._tables]
        yield [rows[::-1] for rows, _ in self._tables]
        random = Random(0)
        for _ in range(limit - 2):
            yield [random.sample(rows, len(rows)) for rows, _ in self._tables]
