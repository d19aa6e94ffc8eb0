"""Fetch a query's whole result, however long it is."""

from __future__ import annotations

import time
from contextlib import closing
from dataclasses import dataclass

from sqlverdict.compare.spool import BATCH_ROWS, Shelf, Spool
from sqlverdict.engines import Engine, Result
from sqlverdict.engines.base import out_of_time
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase


@dataclass(frozen=True, slots=True)
class Answer:
    columns: tuple[str, ...]
    rows: Spool
    truncated: bool = False
    escaped_text: bool = False

    @property
    def width(self) -> int | None:
        return len(self.columns) or next(map(len, self.rows), None)

    def result(self, at_most: int | None = None) -> Result:
        rows = list(self.rows) if at_most is None else self.rows.first(at_most)
        return Result(self.columns, rows, self.truncated, self.escaped_text)


@dataclass(frozen=True, slots=True)
class Fetcher:
    engine: Engine
    shelf: Shelf
    phase: str

    def __call__(self, query: Query | str, at_most: int | None = None) -> Answer:
        """The time limit covers all batches together, or a query without end would fill the disk."""
        seconds = left = self.engine.limits.timeout_seconds
        size = BATCH_ROWS if at_most is None else min(BATCH_ROWS, at_most + 1)
        rows, columns, escaped_text = Spool(self.shelf), tuple[str, ...](), False
        with closing(self.engine.stream(query, batch_rows=size)) as batches:
            while left > 0:
                enter_phase(self.phase, seconds)
                started = time.monotonic()
                if (batch := next(batches, None)) is None:
                    return Answer(columns, rows, False, escaped_text)
                left -= time.monotonic() - started
                columns, escaped_text = columns or batch.columns, escaped_text or batch.escaped_text
                if at_most is not None and len(rows) + len(batch.rows) > at_most:
                    rows.extend(batch.rows[: at_most - len(rows)])
                    return Answer(columns, rows, True, escaped_text)
                rows.extend(batch.rows)
        raise out_of_time(seconds)
