"""Is a result one of the reference's valid answers? The product's comparator decides.

Only the reference's ties leave a choice. A candidate is held to the rows that it gave, since it could
make ties of its own on purpose.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import cast

from sqlverdict.compare.diff import ResultDiff, side_by_side
from sqlverdict.compare.options import CompareOptions
from sqlverdict.compare.rule import Rule
from sqlverdict.engines import Engine, Result
from sqlverdict.equivalence.observe import CannotTellError, Observer
from sqlverdict.errors import ComparisonLimitError
from sqlverdict.limits import Limits
from sqlverdict.sql.query import Query

WORKER_LIMITS = Limits(timeout_seconds=10, memory_mb=512)
"""A last resort against single calls that take long, which count as one step."""


class _SilentRule(Rule):
    def explain(self, expected: Result, actual: Result, *_: object, **__: object) -> ResultDiff:
        """An explanation would show the reference's rows, so none is worked out."""
        return side_by_side(expected, actual, "")


_BY_POSITION = _SilentRule("positional", CompareOptions(strict_column_order=True))
_BY_VALUES = _SilentRule("default")


def in_required_order(result: Result, required: tuple[str, ...]) -> Result | None:
    """None unless it has these columns and no others. With none required, the result as it is."""
    names, wanted = [name.lower() for name in result.columns], [name.lower() for name in required]
    if not required or names == wanted:
        return result
    if sorted(names) != sorted(wanted):
        return None
    places = [names.index(name) for name in wanted]
    return replace(result, columns=required, rows=[tuple(row[i] for i in places) for row in result.rows])


class _Replay:
    """What an Observer needs of an engine. No query runs twice."""

    limits = WORKER_LIMITS

    def __init__(self, run: Callable[[str], Result]) -> None:
        self._run = cache(run)
        self.given: tuple[Query, Result] | None = None

    def execute(self, sql: str | Query, **_: object) -> Result:
        if self.given and sql is self.given[0]:
            return self.given[1]
        return self._run(sql.sql if isinstance(sql, Query) else sql)


class Matcher:
    """One reference on one database, ready for any number of results."""

    def __init__(self, run: Callable[[str], Result], reference: Query, required: tuple[str, ...]) -> None:
        """Raises QueryError if the reference does not run."""
        self._replay, self._required = _Replay(run), required
        rule = _BY_POSITION if required else _BY_VALUES
        self._observer = Observer(cast(Engine, self._replay), reference, rule)
        self.expected = self._observer.expected

    def accepts(self, candidate: Query, actual: Result) -> bool:
        arranged = in_required_order(actual, self._required)
        if arranged is None:
            return False
        self._replay.given = candidate, arranged
        try:
            return self._observer.observe(candidate).diff is None
        except (CannotTellError, ComparisonLimitError):
            return False
        finally:
            self._replay.given = None
