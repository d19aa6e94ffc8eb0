"""Fetch a query's whole result, however long it is."""

from __future__ import annotations

import time
from contextlib import closing
from dataclasses import dataclass, replace

from sqlverdict.compare.spool import BATCH_ROWS, Shelf, Spool
from sqlverdict.engines import Engine, Result, Row
from sqlverdict.engines.base import out_of_time
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase


@dataclass(frozen=True, slots=True)
class Answer:
    header: Result
    """What the engine said of the result. It holds no rows."""
    rows: Spool
    truncated: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        return self.header.columns

    @property
    def width(self) -> int | None:
        return len(self.columns) or next(map(len, self.rows), None)

    def result(self, at_most: int | None = None) -> Result:
        return self.holding(list(self.rows) if at_most is None else self.rows.first(at_most))

    def holding(self, rows: list[Row]) -> Result:
        return replace(self.header, rows=rows, truncated=self.truncated)


@dataclass(frozen=True, slots=True)
class Fetcher:
    engine: Engine
    shelf: Shelf
    phase: str

    def __call__(self, query: Query | str, at_most: int | None = None) -> Answer:
        """The time limit covers all batches together, or a query without end would fill the disk."""
        seconds = left = self.engine.limits.timeout_seconds
        size = BATCH_ROWS if at_most is None else min(BATCH_ROWS, at_most + 1)
        rows, header = Spool(self.shelf), Result((), [])
        with closing(self.engine.stream(query, batch_rows=size)) as batches:
            while left > 0:
                enter_phase(self.phase, seconds)
                started = time.monotonic()
                if (batch := next(batches, None)) is None:
                    return Answer(header, rows)
                left -= time.monotonic() - started
                escaped_text = header.escaped_text or batch.escaped_text
                header = replace(header if header.columns else batch, rows=[], escaped_text=escaped_text)
                if at_most is not None and len(rows) + len(batch.rows) > at_most:
                    rows.extend(batch.rows[: at_most - len(rows)])
                    return Answer(header, rows, truncated=True)
                rows.extend(batch.rows)
        raise out_of_time(seconds)
