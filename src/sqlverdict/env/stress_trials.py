"""Try a query on the stress databases. Only its answer counts here, and not its cost."""

from functools import cache
from typing import NamedTuple

from sqlverdict.engines.sqlite import MeteredSQLiteEngine
from sqlverdict.env.databases import open_stress_database
from sqlverdict.env.matching import Matcher
from sqlverdict.env.stress import DIVISORS, STYLES
from sqlverdict.env.task import BrokenTaskError, Recipe
from sqlverdict.env.trial import LEAST_STEP_LIMIT, MAX_REFERENCE_STEPS
from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.sql.query import Query

_PATIENCE_AT_FULL_SIZE = 300_000


class _Prepared(NamedTuple):
    engine: MeteredSQLiteEngine
    matcher: Matcher
    max_steps: int


class StressTrials:
    """The rows are so lopsided that a right query may take very long, and so may a wrong one.

    Slowness must neither fail the first nor excuse the second, so a slow query meets fewer rows.
    """

    def __init__(self, recipe: Recipe, reference: Query, required: tuple[str, ...]) -> None:
        self._recipe, self._reference, self._required = recipe, reference, required
        self._prepared = cache(self._prepare)

    def refute(self, candidate: Query) -> bool:
        """Raises QueryLimitError if it does not finish even on the fewest rows."""
        return any(self._differs(candidate, style) for style in range(len(STYLES)))

    def _differs(self, candidate: Query, style: int) -> bool:
        for divisor in DIVISORS:
            if (prepared := self._prepared(style, divisor)) is None:
                continue
            try:
                actual, _ = prepared.engine.measure(candidate, max_steps=prepared.max_steps)
            except QueryLimitError:
                if divisor == DIVISORS[-1]:
                    raise
            except QueryError:
                return True
            else:
                return not prepared.matcher.accepts(candidate, actual)
        return False

    def _prepare(self, style: int, divisor: int) -> _Prepared | None:
        """None if the schema refuses the rows, or the reference does not run on them."""
        try:
            engine = open_stress_database(self._recipe, self._reference, style, divisor)
            _, steps = engine.measure(self._reference, max_steps=LEAST_STEP_LIMIT)
            matcher = Matcher(
                lambda sql: engine.measure(sql, max_steps=MAX_REFERENCE_STEPS)[0],
                self._reference,
                self._required,
            )
        except (BrokenTaskError, QueryError):
            return None
        patience = _PATIENCE_AT_FULL_SIZE if divisor == 1 else LEAST_STEP_LIMIT
        return _Prepared(engine, matcher, max(patience, 10 * steps))
