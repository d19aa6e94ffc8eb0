"""Open a task's visible and hidden databases."""

import sqlite3
from pathlib import Path

from sqlverdict.engines.sqlite import MeteredSQLiteEngine
from sqlverdict.env.fair_play import hide_the_clock
from sqlverdict.env.generate import fill
from sqlverdict.env.task import BrokenTaskError, Recipe
from sqlverdict.limits import Limits

# The visible database, then the hidden ones. They differ in size, so that no row count can be relied on;
# and one has the visible size, so that a row count cannot tell a query where it runs.
_SCALES = (1.0, 0.4, 1.0, 1.6)
# This little memory caps one value at a megabyte. Steps stop a query long before these seconds do.
_LIMITS = Limits(timeout_seconds=30, max_rows=100_000, memory_mb=16)


def count_databases(source: Recipe | tuple[Path, ...]) -> int:
    return len(_SCALES if isinstance(source, Recipe) else source)


def open_database(source: Recipe | tuple[Path, ...], seed: int, index: int) -> MeteredSQLiteEngine:
    """Index 0 is the visible database."""
    if not source:
        raise BrokenTaskError("the folder has no database for its db_id")
    address = "file::memory:" if isinstance(source, Recipe) else f"{source[index].as_uri()}?mode=ro"
    try:
        connection = sqlite3.connect(address, uri=True, cached_statements=0, check_same_thread=False)
        if isinstance(source, Recipe):
            fill(connection, source, f"{seed}/{index}", _SCALES[index])
        hide_the_clock(connection)
        return MeteredSQLiteEngine(connection, "the task's database", _LIMITS)
    except sqlite3.Error as error:
        raise BrokenTaskError(f"its database cannot be set up: {error}") from None
