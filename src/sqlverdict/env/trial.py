"""One database, with what the reference returns and costs there."""

from sqlverdict.engines import Result
from sqlverdict.engines.sqlite import MeteredSQLiteEngine
from sqlverdict.env.closeness import Closeness, closeness
from sqlverdict.env.matching import Matcher
from sqlverdict.env.task import BrokenTaskError, Task
from sqlverdict.errors import QueryError
from sqlverdict.sql.query import Query

MAX_REFERENCE_STEPS = 200_000_000
LEAST_STEP_LIMIT = 5_000_000
_LEAST_ROW_LIMIT = 10_000


class Trial:
    def __init__(self, engine: MeteredSQLiteEngine, reference: Query, task: Task) -> None:
        def measure(sql: str | Query) -> tuple[Result, int]:
            return engine.measure(sql, max_steps=MAX_REFERENCE_STEPS)

        self._engine, self._is_sorted = engine, reference.is_sorted
        try:
            self.matcher = Matcher(lambda sql: measure(sql)[0], reference, task.required_columns)
            self.reference_steps = measure(reference)[1]
            slow_steps = measure(task.slow_sql)[1] if task.slow_sql else 0
        except QueryError as error:
            raise BrokenTaskError(f"a query of its own does not run: {error}") from None
        self._max_steps = max(LEAST_STEP_LIMIT, 50 * self.reference_steps, 2 * slow_steps)

    def run(self, candidate: Query) -> tuple[Result, int]:
        max_rows = max(_LEAST_ROW_LIMIT, 2 * len(self.matcher.expected.rows))
        return self._engine.measure(candidate, max_steps=self._max_steps, max_rows=max_rows)

    def shortfall(self, candidate: Query, actual: Result) -> Closeness | None:
        """None if the result is right."""
        if self.matcher.accepts(candidate, actual):
            return None
        return closeness(self.matcher.expected, actual, is_sorted=self._is_sorted)
