"""Which columns a SELECT holds.

A column is held if every row of its source that counts in the SELECT has been narrowed on it. Holding spreads
along equalities, up from a subquery's columns, and down into a subquery that passes its rows through.
"""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.names.scopes import Resolved, Scope, Source, SourceColumn
from sqlverdict.policy.narrowing import Columns, Narrowing
from sqlverdict.policy.passing import Place, Places, behind, group_keys, is_one_group, pushed_down
from sqlverdict.schema import Kind
from sqlverdict.sql.conditions import conjuncts

_CALENDAR = re.compile(r"(?:dim_?|d_)?(?:dates?|calendar)(?:_?dim)?", re.IGNORECASE)
_REJECT_NULL = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.In, exp.Between, exp.Like)


class Holding:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved
        self._held: dict[tuple[Scope, Places, Columns], Columns] = {}
        self._held_outputs: dict[Scope, Places] = {}
        self._outside: dict[Scope, Columns] = {}

    def held_in(self, scope: Scope, pushed: Places = frozenset(), outer: Columns = frozenset()) -> Columns:
        """`pushed` are the columns of its result that its reader holds, and `outer` those held around it."""
        outer &= self.read_from_outside(scope)
        if (key := (scope, pushed, outer)) not in self._held:
            self._held[key] = outer
            held = outer.union(pushed_down(self._select(scope, outer), pushed), self._held_below(scope))
            while more := frozenset(self._spread(self._select(scope, held))) - held:
                held |= more
            self._held[key] = held
        return self._held[key]

    def read_from_outside(self, scope: Scope) -> Columns:
        """The columns by which a subquery is correlated."""
        if scope not in self._outside:
            nodes = list(scope.node.walk()) if scope.parent else []
            inside = {
                source for node in nodes if (each := self._resolved.scope(node)) for source in each.sources
            }
            read = (each for each in map(self._resolved.binding, nodes) if isinstance(each, SourceColumn))
            self._outside[scope] = frozenset(column for column in read if column.source not in inside)
        return self._outside[scope]

    def _select(self, scope: Scope, held: Columns) -> Narrowing:
        return Narrowing(self._resolved, scope, held, lambda inner: self._is_a_lookup(inner, held))

    def _spread(self, select: Narrowing) -> Iterator[SourceColumn]:
        where = list(conjuncts(select.scope.node.args.get("where")))
        for condition in where:
            yield from select.columns(condition)
            inner = self._resolved.scope(condition.this) if isinstance(condition, exp.Exists) else None
            if inner and not is_one_group(inner):
                yield from self.held_in(inner, outer=select.held)
        for condition in conjuncts(select.scope.node.args.get("having")):
            yield from select.columns(condition) & group_keys(select)
        tested = [
            each.this
            for each in where
            if isinstance(each, _REJECT_NULL) and isinstance(each.this, exp.Column)
        ]
        yield from _held_by_joins(
            select, {column.source for each in tested for column in select.subject(each)}
        )
        for column in select.held:
            yield from _keys_that_follow(column)

    def _is_a_lookup(self, scope: Scope, outer: Columns) -> bool:
        """Does the subquery yield some values, and not all there are or a copy of the row's own?"""
        if scope.branches:
            return all(self._is_a_lookup(branch, outer) for branch in scope.branches)
        if not self.read_from_outside(scope) <= outer:
            return False
        if all(map(_is_literal_rows, scope.sources)) or scope.node.args.get("limit") or is_one_group(scope):
            return True
        return any(column.source in scope.sources for column in self.held_in(scope, outer=outer))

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

    def _outputs_held_by(self, scope: Scope) -> Places:
        if scope not in self._held_outputs:
            self._held_outputs[scope] = frozenset()
            # A union's first branch stands in for it while a recursive second one is read.
            places = self._held_outputs[scope] = (
                self._outputs_held_by(scope.branches[0])
                if scope.branches
                else frozenset(self._outputs_of(scope))
            )
            if isinstance(scope.node, exp.Union) and scope.branches:
                others = self._outputs_held_by(scope.branches[-1])
                positions = {place.position for place in others} - {None}
                in_both = (place for place in places if place in others or place.position in positions)
                self._held_outputs[scope] = frozenset(in_both)
        return self._held_outputs[scope]

    def _outputs_of(self, scope: Scope) -> Iterator[Place]:
        held = self.held_in(scope)
        select, is_one_row = self._select(scope, held), is_one_group(scope)
        if scope.outputs is None:
            places = {Place(column.name, None) for column in held}
            yield from (place for place in places if behind(select, place) & held)
        for position, output in enumerate(scope.outputs or ()):
            value = output.value
            if is_one_row or (
                value in held if isinstance(value, SourceColumn) else select.is_fixed(value, held)
            ):
                yield Place(output.name.lower(), position)


def _held_by_joins(select: Narrowing, present: set[Source]) -> Iterator[SourceColumn]:
    """`present` are the sources that WHERE needs a row of, which makes an outer join to them inner."""
    sources = select.scope.sources
    for index, source in enumerate(sources):
        if source.join is not None:
            found = {each for part in conjuncts(source.join.args.get("on")) for each in select.columns(part)}
            for pair in select.scope.using:
                if pair[1].source is source and not select.held.isdisjoint(pair):
                    found.update(pair)
            narrowed = _narrowed_by(source.join, sources[:index], source, present)
            yield from (column for column in found if column.source in narrowed)


def _narrowed_by(join: exp.Join, earlier: list[Source], joined: Source, present: set[Source]) -> list[Source]:
    """The sources that lose rows to a join's condition."""
    if join.kind == "ANTI":
        return earlier if join.side == "RIGHT" else [joined]
    keeps_earlier = join.side in ("LEFT", "FULL") and join.kind != "SEMI" and joined not in present
    keeps_joined = join.side in ("RIGHT", "FULL") and join.kind != "SEMI" and present.isdisjoint(earlier)
    return [*([] if keeps_earlier else earlier), *([] if keeps_joined else [joined])]


def _keys_that_follow(column: SourceColumn) -> Iterator[SourceColumn]:
    """Picking rows by one unique column holds the others, and any filter on a calendar holds its day."""
    table, names = column.source.table, column.source.names
    if table is None or not names:
        return
    keys = [at for key in table.keys if len(key) == 1 and (at := table.position(key[0])) is not None]
    is_calendar = any(table.columns[at].kind is Kind.DATE for at in keys) or _CALENDAR.fullmatch(table.name)
    if is_calendar or column.position in keys:
        yield from (SourceColumn(column.source, names[at], at) for at in keys)


def _is_literal_rows(source: Source) -> bool:
    node = source.node.this if isinstance(source.node, exp.Subquery) else source.node
    is_generated = isinstance(node, exp.Values | exp.Unnest) or isinstance(node.this, exp.GenerateSeries)
    return is_generated and node.find(exp.Column) is None
