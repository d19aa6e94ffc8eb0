"""When a filter on a subquery's result is as good as one inside it."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.names.binding import matches, open_matches
from sqlverdict.names.scopes import Scope, SourceColumn
from sqlverdict.policy.narrowing import Columns, Narrowing

_CUTS = ("limit", "offset", "sample", "match", "connect", "pivots")


class Place(NamedTuple):
    """A column of a subquery's result."""

    name: str
    position: int | None


Places = frozenset[Place]


def passes_rows_through(scope: Scope) -> bool:
    is_recursive = isinstance(scope.node, exp.SetOperation) and not scope.is_plain
    return not is_recursive and not any(map(scope.node.args.get, _CUTS))


def pushed_down(select: Narrowing, places: Places) -> Columns:
    """The source columns that are held when these columns of the result are."""
    scope = select.scope
    if not places or not isinstance(scope.node, exp.Select) or not passes_rows_through(scope):
        return frozenset()
    columns = frozenset(column for place in places for column in behind(select, place))
    # A filter may move below a grouping or a window only if it keeps or drops whole groups.
    if scope.node.args.get("group") or is_one_group(scope):
        columns &= group_keys(select)
    for keys in _partitions(scope):
        columns &= {column for key in keys for column in select.subject(key)}
    return columns


def behind(select: Narrowing, place: Place) -> Columns:
    """The source columns that a column of a SELECT passes on."""
    outputs = select.scope.outputs
    if outputs is None:
        return frozenset(_behind_unknown_stars(select, place.name) if place.position is None else ())
    named = [output for output in outputs if output.name.lower() == place.name]
    candidates = named if place.position is None else outputs[place.position :]
    return _stands_for(select, candidates[0].value) if candidates else frozenset()


def group_keys(select: Narrowing) -> Columns:
    group = select.scope.node.args.get("group")
    if group is None or group.find(exp.Rollup, exp.Cube, exp.GroupingSets):
        return frozenset()
    keys = [select.resolved.key(select.scope, key) for key in group.expressions]
    if group.args.get("all"):
        keys += [output.value for output in select.scope.outputs or ()]
    return frozenset(column for key in keys for column in _stands_for(select, key))


def is_one_group(scope: Scope) -> bool:
    """Does it aggregate all its rows into one?"""
    owners = (each.find_ancestor(exp.Window, exp.Select) for each in _own(scope, exp.AggFunc))
    return not scope.node.args.get("group") and any(isinstance(owner, exp.Select) for owner in owners)


def _stands_for(select: Narrowing, value: exp.Expr | SourceColumn) -> Columns:
    return frozenset({value}) if isinstance(value, SourceColumn) else select.subject(value)


def _behind_unknown_stars(select: Narrowing, name: str) -> Iterator[SourceColumn]:
    items = select.scope.node.expressions
    for item in items:
        if not item.is_star and item.output_name.lower() == name:
            yield from select.subject(item.unalias())
            return
    for item in items:
        star = item.this if isinstance(item, exp.Column) else item
        is_changed = any(each.name.lower() == name for each in star.find_all(exp.Identifier))
        if isinstance(star, exp.Star) and not is_changed:
            sources = [
                each for each in select.scope.sources if item.text("table").lower() in ("", each.alias)
            ]
            yield from matches(sources, name, name) or open_matches(sources, name)


def _partitions(scope: Scope) -> Iterator[list[exp.Expr]]:
    for window in _own(scope, exp.Window):
        if not window.args.get("alias"):  # A named window is met where it is defined.
            yield window.args.get("partition_by") or []
    if (distinct := scope.node.args.get("distinct")) and distinct.args.get("on"):
        yield distinct.args["on"].expressions


def _own(scope: Scope, kind: type[exp.Expr]) -> list[exp.Expr]:
    """The SELECT's nodes of a kind, less those of its subqueries."""
    nodes = scope.node.walk(prune=lambda node: node is not scope.node and isinstance(node, exp.Query))
    return [node for node in nodes if isinstance(node, kind)]
