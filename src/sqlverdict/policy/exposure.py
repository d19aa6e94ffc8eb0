"""The personal columns whose values a query returns."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.names.lineage import Route, Traced
from sqlverdict.names.scopes import Source
from sqlverdict.policy.governed import table_name


class Exposure(NamedTuple):
    table: str
    column: str
    route: Route
    is_certain: bool
    """False if the table's columns are not known, so that it may not have this one."""
    node: exp.Expr | None


def exposures(result: Iterable[Traced], personal: Callable[[Source], Iterable[str]]) -> list[Exposure]:
    """In the result's order. `personal` gives a table's personal columns, in lower case."""
    found: dict[tuple[str, str, Route], Exposure] = {}
    for traced in result:
        here = [
            Exposure(table_name(origin.source), column, origin.route, origin.column is not None, origin.node)
            for origin in traced.origins
            for column in personal(origin.source)
            if origin.may_be(column)
        ]
        for exposure in sorted(here, key=lambda each: each[:4]):
            found.setdefault(exposure[:3], exposure)
    return list(found.values())
