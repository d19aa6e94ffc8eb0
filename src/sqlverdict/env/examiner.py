"""Examine queries for one task and seed: on the visible database, the hidden ones, and the search."""

from collections.abc import Callable
from functools import cached_property

from sqlverdict.engines import Plan, Result
from sqlverdict.engines.sqlite import MeteredSQLiteEngine
from sqlverdict.env.challenge import Challenger, Objection
from sqlverdict.env.closeness import Closeness, closeness, column_credit
from sqlverdict.env.databases import count_databases
from sqlverdict.env.fair_play import admit
from sqlverdict.env.matching import Matcher
from sqlverdict.env.models import Assessment, Briefing
from sqlverdict.env.reward import MOST_CORRECTNESS_IF_WRONG, Breakdown, efficiency
from sqlverdict.env.task import BrokenTaskError, Task
from sqlverdict.env.views import briefing_of, plan_view, result_view
from sqlverdict.equivalence.grade import candidate_failure
from sqlverdict.errors import QueryError, RejectedSqlError
from sqlverdict.evals.allowed_tables import allowed_tables, tables_outside
from sqlverdict.names.resolve import resolve
from sqlverdict.schema import Schema
from sqlverdict.sql.query import Query

_MAX_REFERENCE_STEPS = 200_000_000
_LEAST_STEP_LIMIT = 5_000_000
_LEAST_ROW_LIMIT = 10_000
_MAX_REASON_CHARACTERS = 500


class _Trial:
    """One database, with what the reference returns and costs there."""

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


class Examiner:
    """Holds candidates against one of a task's references. Raises BrokenTaskError."""

    def __init__(
        self, task: Task, seed: int, database: Callable[[int], MeteredSQLiteEngine], challenger: Challenger
    ) -> None:
        self._task, self._seed, self._database = task, seed, database
        self._challenger, self._reference = challenger, challenger.reference
        self._visible = database(0)
        self._trials = {0: _Trial(self._visible, self._reference, task)}
        self._expected = self._trials[0].matcher.expected
        required = [name.lower() for name in task.required_columns]
        if required and required != [name.lower() for name in self._expected.columns]:
            raise BrokenTaskError("its reference does not return the required columns, in their order")
        self._schema = self._visible.schema()
        self._tables = allowed_tables(task.tables, self._schema) or list(self._schema.tables)
        self._reference_scans = set(self._visible.explain(self._reference).full_scans)

    @cached_property
    def briefing(self) -> Briefing:
        return briefing_of(self._visible, self._tables)

    def assess(self, sql: str) -> Assessment:
        try:
            candidate = admit(sql)
            self._check_tables(candidate)
            actual, steps = self._trials[0].run(candidate)
            plan = self._visible.explain(candidate)
        except QueryError as error:
            return Assessment.of_failure(candidate_failure(error)[:_MAX_REASON_CHARACTERS])
        breakdown, feedback = self._judge(candidate, actual, steps, plan)
        return Assessment(
            breakdown=breakdown, feedback=feedback, result=result_view(actual), plan=plan_view(plan, steps)
        )

    def _check_tables(self, candidate: Query) -> None:
        if self._task.tables and (outside := tables_outside(candidate, self._tables, self._schema)):
            raise RejectedSqlError(f"this task does not offer the table {outside[0]}")

    def _judge(self, candidate: Query, actual: Result, steps: int, plan: Plan) -> tuple[Breakdown, str]:
        columns = column_credit(self._expected, actual, self._task.required_columns)
        seen = self._trials[0].shortfall(candidate, actual)
        costs, unseen = [(steps, self._trials[0].reference_steps)], None
        # A wrong query still meets one hidden database, so that copying visible rows earns no credit.
        hidden = range(1, count_databases(self._task.database))
        for index in hidden[:1] if seen else hidden:
            trial = self._trial(index)
            try:
                result, steps = trial.run(candidate)
            except QueryError:  # never shown: its message can quote hidden rows
                unseen = Closeness(0.0, 0.0)
                break
            if unseen := trial.shortfall(candidate, result):
                break
            costs.append((steps, trial.reference_steps))
        if seen or unseen:
            worst = min(each for each in (seen, unseen) if each)
            return _partial(columns, worst), _visible_fault(
                columns, seen
            ) if seen else Objection.DIFFERS.value
        if objection := self._challenger.challenge(
            candidate, self._seed, data_is_silent=not self._expected.rows
        ):
            # Without a hidden database, nothing tells this from the visible answer pasted in.
            credit = 1.0 if len(costs) > 1 or _reads_a_table(candidate, self._schema) else 0.0
            return _partial(columns, Closeness(credit, credit)), objection.value
        # The worst database counts, so a shortcut for the visible one gains nothing.
        scans_more = not self._reference_scans.issuperset(plan.full_scans)
        thrift = min(efficiency(*cost, scans_more=scans_more) for cost in costs)
        feedback = "Correct." if thrift == 1 else "Correct, but it can be done with less work. See the plan."
        return Breakdown(columns=1.0, correctness=1.0, ordering=1.0, efficiency=thrift), feedback

    def _trial(self, index: int) -> _Trial:
        if index not in self._trials:
            self._trials[index] = _Trial(self._database(index), self._reference, self._task)
        return self._trials[index]


def _reads_a_table(query: Query, schema: Schema) -> bool:
    resolved = resolve(query, schema)
    return resolved is not None and bool(resolved.tables)


def _partial(columns: float, near: Closeness) -> Breakdown:
    # Two digits: enough to climb by, and too few to read hidden rows from.
    return Breakdown(
        columns=round(columns, 2),
        correctness=round(near.values * MOST_CORRECTNESS_IF_WRONG, 2),
        ordering=round(near.order, 2),
    )


def _visible_fault(columns: float, near: Closeness) -> str:
    if columns < 1:
        return "It does not return exactly the columns that the objective asks for."
    if near.values == 1:
        return "It returns the right values, but in the wrong order or under the wrong names."
    return "Its rows are not the right ones on the visible data."
