"""Find the uses of a table whose rows can shape the result without passing a required filter.

A column is *held* in a SELECT if every row of its source that counts there has been narrowed on it.
Holding spreads along equalities, up from a subquery's columns, and down into a subquery that only passes
its rows through.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.policy.governed import Rules, governed_columns
from sqlverdict.policy.narrowing import Columns, Narrowing
from sqlverdict.schema import Kind
from sqlverdict.sql.scopes import Resolved, Scope, Source, SourceColumn

_NO_COLUMNS: Columns = frozenset()
_CALENDAR = re.compile(r"(?:dim_?|d_)?(?:dates?|calendar)(?:_?dim)?", re.IGNORECASE)
_CUTS = ("limit", "offset", "sample", "match", "connect", "pivots")


class Unfiltered(NamedTuple):
    source: Source
    column: str
    site: exp.Expr
    """Where the query's own text names the table, or the view that reads it."""


class _Place(NamedTuple):
    """A column of a subquery's result."""

    name: str
    position: int | None


_Places = frozenset[_Place]


def find_unfiltered(resolved: Resolved, rules: Rules) -> list[Unfiltered]:
    found = _Search(resolved, rules).visit(resolved.root, frozenset(), _NO_COLUMNS, None)
    return list({(id(each.source), each.column, id(each.site)): each for each in found}.values())


class _Search:
    def __init__(self, resolved: Resolved, rules: Rules) -> None:
        self._resolved, self._rules = resolved, rules
        self._visited: set[tuple[Scope, _Places, Columns, int]] = set()
        self._held: dict[tuple[Scope, _Places, Columns], Columns] = {}
        self._held_outputs: dict[Scope, _Places] = {}

    def visit(
        self, scope: Scope, pushed: _Places, outer: Columns, view: exp.Expr | None
    ) -> Iterator[Unfiltered]:
        """`pushed` are the scope's columns that its user holds, and `outer` those held around it."""
        scope = self._resolved.scope(scope.node) or scope
        pushed = pushed if _passes_rows_through(scope) else frozenset()
        if (key := (scope, pushed, outer, id(view))) in self._visited:
            return
        self._visited.add(key)
        held = self._held_in(scope, pushed, outer)
        for branch in scope.branches:
            yield from self.visit(branch, pushed, outer, view)
        for source in scope.sources:
            own = [column for column in held if column.source is source]
            names = {_declared_name(column) for column in own}
            for column in governed_columns(self._rules, source):
                if column not in names:
                    yield Unfiltered(source, column, view or source.node)
            if source.scope is not None:
                places = frozenset(_Place(each.name, each.position) for each in own)
                around = (
                    held if source.scope.parent is scope else outer if source.scope.parent else _NO_COLUMNS
                )
                site = view or (source.node if source.table else None)
                yield from self.visit(
                    source.scope, frozenset() if source.node.args.get("pivots") else places, around, site
                )
        for inner in self._subqueries(scope):
            yield from self.visit(inner, frozenset(), held, view)

    def _subqueries(self, scope: Scope) -> Iterator[Scope]:
        """Those in expressions. A CTE is visited where it is used."""
        parts = {scope, *scope.branches, *(source.scope for source in scope.sources)}
        pending = list(scope.node.iter_expressions())
        while pending:
            node = pending.pop()
            if (inner := self._resolved.scope(node)) is None:
                pending += () if isinstance(node, exp.With) else node.iter_expressions()
            elif inner not in parts:
                yield inner

    def _held_in(self, scope: Scope, pushed: _Places, outer: Columns) -> Columns:
        if (key := (scope, pushed, outer)) not in self._held:
            self._held[key] = outer
            held = outer.union(self._pushed_down(scope, pushed), self._held_below(scope))
            while more := frozenset(self._spread(scope, held)) - held:
                held |= more
            self._held[key] = held
        return self._held[key]

    def _spread(self, scope: Scope, held: Columns) -> Iterator[SourceColumn]:
        narrowing = self._narrowing(scope, held)
        where = _conjuncts(scope.node.args.get("where"))
        for condition in where:
            yield from narrowing.columns(condition)
            if isinstance(condition, exp.Exists) and (inner := self._resolved.scope(condition.this)):
                is_always_one_row = _is_one_group(inner)
                yield from () if is_always_one_row else self._held_in(inner, frozenset(), held)
        for condition in _conjuncts(scope.node.args.get("having")):
            yield from narrowing.columns(condition) & self._group_keys(scope)
        present = {
            column.source for each in where if _rejects_null(each) for column in narrowing.subject(each.this)
        }
        for index, source in enumerate(scope.sources):
            if source.join is not None:
                narrowed = _narrowed_by(source.join, scope.sources[:index], source, present)
                found = {
                    each
                    for condition in _conjuncts(source.join.args.get("on"))
                    for each in narrowing.columns(condition)
                }
                for pair in scope.using:
                    if pair[1].source is source and not held.isdisjoint(pair):
                        found.update(pair)
                yield from (column for column in found if column.source in narrowed)
        for column in held:
            yield from _keys_that_follow(column)

    def _narrowing(self, scope: Scope, held: Columns = _NO_COLUMNS) -> Narrowing:
        return Narrowing(self._resolved, scope, held, lambda inner: self._is_narrow(inner, held))

    def _is_narrow(self, scope: Scope, outer: Columns) -> bool:
        """Is this a lookup of some values, and not a list of all there are or a copy of the row's own?"""
        if scope.branches:
            return all(self._is_narrow(branch, outer) for branch in scope.branches)
        inside = {
            source
            for node in scope.node.walk()
            if (each := self._resolved.scope(node))
            for source in each.sources
        }
        for column in scope.node.find_all(exp.Column):
            binding = self._resolved.binding(column)
            if isinstance(binding, SourceColumn) and binding.source not in inside and binding not in outer:
                return False
        if not scope.sources or scope.node.args.get("limit") or _is_one_group(scope):
            return True
        is_filtered = any(
            column.source in scope.sources for column in self._held_in(scope, frozenset(), outer)
        )
        return is_filtered or all(_is_literal_rows(source) for source in scope.sources)

    def _held_below(self, scope: Scope) -> Iterator[SourceColumn]:
        for source in scope.sources:
            if _is_literal_rows(source):
                yield from (SourceColumn(source, name, at) for at, name in enumerate(source.names or ()))
            elif source.scope is not None and not source.node.args.get("pivots"):
                for name, position in self._outputs_held_by(source.scope):
                    if source.names is None:
                        yield SourceColumn(source, name, None)
                    elif position is not None and position < len(source.names):
                        yield SourceColumn(source, source.names[position], position)

    def _outputs_held_by(self, scope: Scope) -> _Places:
        if scope not in self._held_outputs:
            self._held_outputs[scope] = frozenset()
            if scope.branches:
                # The first branch stands in while a recursive one is read.
                places = self._held_outputs[scope] = self._outputs_held_by(scope.branches[0])
                if isinstance(scope.node, exp.Union):
                    others = self._outputs_held_by(scope.branches[-1])
                    positions = {place.position for place in others} - {None}
                    places = frozenset(
                        each for each in places if each in others or each.position in positions
                    )
            else:
                places = frozenset(self._outputs_of_select(scope))
            self._held_outputs[scope] = places
        return self._held_outputs[scope]

    def _outputs_of_select(self, scope: Scope) -> Iterator[_Place]:
        held = self._held_in(scope, frozenset(), _NO_COLUMNS)
        narrowing = self._narrowing(scope, held)
        if scope.outputs is None:
            for name in {column.name for column in held}:
                if held.intersection(self._behind(scope, _Place(name, None))):
                    yield _Place(name, None)
        is_one_row = _is_one_group(scope)
        for position, output in enumerate(scope.outputs or ()):
            value = output.value
            if is_one_row or (
                value in held if isinstance(value, SourceColumn) else narrowing.is_fixed(value, held)
            ):
                yield _Place(output.name.lower(), position)

    def _pushed_down(self, scope: Scope, pushed: _Places) -> Iterator[SourceColumn]:
        if not isinstance(scope.node, exp.Select):
            return
        columns = {column for place in pushed for column in self._behind(scope, place)}
        # A filter may move below a grouping or a window only if it keeps or drops whole groups.
        if scope.node.args.get("group") or _is_one_group(scope):
            columns &= self._group_keys(scope)
        narrowing = self._narrowing(scope)
        partitions = [
            window.args.get("partition_by") or []
            for window in _own(scope, exp.Window)
            if window.arg_key != "windows" and not window.args.get("alias")
        ]
        partitions += [
            window.args.get("partition_by") or [] for window in scope.node.args.get("windows") or ()
        ]
        if (distinct := scope.node.args.get("distinct")) and distinct.args.get("on"):
            partitions.append(distinct.args["on"].expressions)
        for keys in partitions:
            columns &= {column for key in keys for column in narrowing.subject(key)}
        yield from columns

    def _behind(self, scope: Scope, place: _Place) -> Columns:
        """The source columns that a column of a SELECT passes on."""
        narrowing = self._narrowing(scope)
        if scope.outputs is not None:
            named = [each for each in scope.outputs if each.name.lower() == place.name]
            for output in named if place.position is None else scope.outputs[place.position :]:
                value = output.value
                return frozenset({value}) if isinstance(value, SourceColumn) else narrowing.subject(value)
            return _NO_COLUMNS
        if place.position is not None:
            return _NO_COLUMNS
        for item in scope.node.expressions:
            if not item.is_star and item.output_name.lower() == place.name:
                return narrowing.subject(item.unalias())
        columns: set[SourceColumn] = set()
        for item in scope.node.expressions:
            star = item.this if isinstance(item, exp.Column) else item
            changed = {each.name.lower() for each in star.find_all(exp.Identifier)}
            if isinstance(star, exp.Star) and place.name not in changed:
                for source in scope.sources:
                    names = source.names
                    if item.text("table").lower() in ("", source.alias) and (
                        names is None or place.name in names
                    ):
                        columns.add(
                            SourceColumn(source, place.name, names.index(place.name) if names else None)
                        )
        return frozenset(columns)

    def _group_keys(self, scope: Scope) -> Columns:
        group = scope.node.args.get("group")
        if group is None or group.find(exp.Rollup, exp.Cube, exp.GroupingSets):
            return _NO_COLUMNS
        keys = [self._resolved.key(scope, key) for key in group.expressions]
        if group.args.get("all"):
            keys += [output.value for output in scope.outputs or ()]
        narrowing = self._narrowing(scope)
        return _NO_COLUMNS.union(
            *({key} if isinstance(key, SourceColumn) else narrowing.subject(key) for key in keys)
        )


def _conjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    found, pending = [], [] if node is None else [node]
    while pending:
        part = pending.pop()
        if isinstance(part, exp.Where | exp.Having | exp.Paren | exp.And):
            pending += part.iter_expressions()
        else:
            found.append(part)
    return found


def _narrowed_by(join: exp.Join, earlier: list[Source], joined: Source, present: set[Source]) -> list[Source]:
    """The sources that lose rows to a join's condition. WHERE may need an optional one `present`."""
    if join.kind == "ANTI":
        return earlier if join.side == "RIGHT" else [joined]
    keeps_earlier = join.side in ("LEFT", "FULL") and join.kind != "SEMI" and joined not in present
    keeps_joined = join.side in ("RIGHT", "FULL") and join.kind != "SEMI" and present.isdisjoint(earlier)
    return [*([] if keeps_earlier else earlier), *([] if keeps_joined else [joined])]


def _keys_that_follow(column: SourceColumn) -> Iterator[SourceColumn]:
    """Picking rows by one unique column holds the others, and any filter on a calendar holds its day."""
    table, declared = column.source.table, column.declared
    if table is None or declared is None:
        return
    keys = [
        position for key in table.keys if len(key) == 1 and (position := table.position(key[0])) is not None
    ]
    is_calendar = any(table.columns[key].kind is Kind.DATE for key in keys) or _CALENDAR.fullmatch(table.name)
    if is_calendar or column.position in keys:
        yield from (SourceColumn(column.source, (column.source.names or [])[key], key) for key in keys)


def _rejects_null(condition: exp.Expr) -> bool:
    tests = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between, exp.Like)
    return isinstance(condition, tests) and isinstance(condition.this, exp.Column)


def _passes_rows_through(scope: Scope) -> bool:
    is_recursive = isinstance(scope.node, exp.SetOperation) and not scope.is_plain
    return not is_recursive and not any(map(scope.node.args.get, _CUTS))


def _is_one_group(scope: Scope) -> bool:
    is_aggregate = any(
        not isinstance(each.find_ancestor(exp.Window, exp.Select), exp.Window)
        for each in _own(scope, exp.AggFunc)
    )
    return is_aggregate and not scope.node.args.get("group")


def _own(scope: Scope, kind: type[exp.Expr]) -> list[exp.Expr]:
    """The SELECT's nodes of a kind, less those of its subqueries."""
    nodes = scope.node.walk(prune=lambda node: node is not scope.node and isinstance(node, exp.Query))
    return [node for node in nodes if isinstance(node, kind)]


def _is_literal_rows(source: Source) -> bool:
    node = source.node.this if isinstance(source.node, exp.Subquery) else source.node
    is_generated = isinstance(node, exp.Values | exp.Unnest) or isinstance(node.this, exp.GenerateSeries)
    return is_generated and node.find(exp.Column) is None


def _declared_name(column: SourceColumn) -> str | None:
    """An alias such as `t(a, b)` gives a table's columns other names."""
    if column.declared:
        return column.declared.name.lower()
    return column.name if column.position is None else None
