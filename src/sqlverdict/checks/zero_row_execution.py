"""A query that fails, or returns nothing."""

from collections.abc import Iterator

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.errors import DatabaseUnavailableError, QueryError, QueryLimitError

NAME = "zero_row_execution"


def zero_row_execution(context: Context) -> Iterator[Flag]:
    outcome = context.execution
    if isinstance(outcome, DatabaseUnavailableError):
        yield Flag(NAME, Severity.ERROR, f"The query was not run, since the database is down: {outcome}")
    elif isinstance(outcome, QueryLimitError):
        yield Flag(NAME, Severity.ERROR, f"The query was stopped: {outcome}.")
    elif isinstance(outcome, QueryError):
        yield Flag(NAME, Severity.CRITICAL, f"The query does not run: {outcome}")
    elif outcome is not None and not outcome.rows:
        yield Flag(NAME, Severity.WARN, "The query returns no rows.")
