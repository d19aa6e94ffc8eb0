"""One database, with what the reference returns and costs there."""

from sqlverdict.engines import Result
from sqlverdict.engines.sqlite import MeteredSQLiteEngine
from sqlverdict.env.closeness import Closeness, closeness
from sqlverdict.env.matching import Matcher
from sqlverdict.env.task import BrokenTaskError, Task
from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.sql.query import Query

_MAX_REFERENCE_STEPS = 200_000_000
_LEAST_STEP_LIMIT = 5_000_000
_LEAST_ROW_LIMIT = 10_000
_LEAST_PATIENCE = 300_000


class Trial:
    def __init__(self, engine: MeteredSQLiteEngine, reference: Query, task: Task) -> None:
        def measure(sql: str | Query) -> tuple[Result, int]:
            return engine.measure(sql, max_steps=_MAX_REFERENCE_STEPS)

        self._engine, self._is_sorted = engine, reference.is_sorted
        try:
            self.matcher = Matcher(lambda sql: measure(sql)[0], reference, task.required_columns)
            self.reference_steps = measure(reference)[1]
            slow_steps = measure(task.slow_sql)[1] if task.slow_sql else 0
        except QueryError as error:
            raise BrokenTaskError(f"a query of its own does not run: {error}") from None
        self._max_steps = max(_LEAST_STEP_LIMIT, 50 * self.reference_steps, 2 * slow_steps)

    def run(self, candidate: Query) -> tuple[Result, int]:
        max_rows = max(_LEAST_ROW_LIMIT, 2 * len(self.matcher.expected.rows))
        return self._engine.measure(candidate, max_steps=self._max_steps, max_rows=max_rows)

    def shortfall(self, candidate: Query, actual: Result) -> Closeness | None:
        """None if the result is right."""
        if self.matcher.accepts(candidate, actual):
            return None
        return closeness(self.matcher.expected, actual, is_sorted=self._is_sorted)


class StressTrial:
    """Only the answer counts here. Its rows are so lopsided that a right query may take very long."""

    def __init__(self, engine: MeteredSQLiteEngine, reference: Query, required: tuple[str, ...]) -> None:
        """Raises QueryError if the reference does not run."""
        self._engine = engine
        steps = engine.measure(reference, max_steps=_LEAST_STEP_LIMIT)[1]
        self._max_steps = max(_LEAST_PATIENCE, 10 * steps)
        self._matcher = Matcher(
            lambda sql: engine.measure(sql, max_steps=_MAX_REFERENCE_STEPS)[0], reference, required
        )

    def refutes(self, candidate: Query) -> bool:
        try:
            actual, _ = self._engine.measure(candidate, max_steps=self._max_steps)
        except QueryLimitError:
            return False
        except QueryError:
            return True
        return not self._matcher.accepts(candidate, actual)
