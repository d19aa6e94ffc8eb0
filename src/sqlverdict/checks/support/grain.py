"""Which rows of a join are fixed by which: the functional dependencies of one SELECT."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.aggregates import group_keys, is_aggregated, row_limit
from sqlverdict.checks.support.columns import Value, bare, columns_in, origin, source_column
from sqlverdict.checks.support.conditions import conjuncts, equated, joins_of, where_of
from sqlverdict.checks.support.partial_keys import partial_keys
from sqlverdict.names.scopes import Scope, Source, SourceColumn

Slot = tuple[Source, str]


@dataclass(slots=True)
class Fixed:
    """What has one value, once some rows and columns of a SELECT are chosen."""

    scope: Scope
    sources: set[Source] = field(default_factory=set)
    columns: set[Slot] = field(default_factory=set)

    def has(self, column: SourceColumn) -> bool:
        is_outer = column.source not in self.scope.sources
        return is_outer or column.source in self.sources or (column.source, column.name) in self.columns

    @property
    def free(self) -> list[Source]:
        """The sources that may still contribute several rows."""
        return [source for source in self.scope.sources if source not in self.sources]


def fixed_by(
    context: Context, scope: Scope, sources: Iterable[Source] = (), values: Iterable[Value] = ()
) -> Fixed:
    """All that follows from one row of each of these sources, and one value of each of these columns."""
    columns = filter(None, (source_column(context, value) for value in values))
    fixed = Fixed(scope, set(sources), {(column.source, column.name) for column in columns})
    rules = context.once(_dependencies, scope)
    while True:
        before = len(fixed.sources), len(fixed.columns)
        for needed, column in rules:
            if all(map(fixed.has, needed)):
                fixed.columns.add((column.source, column.name))
        for source in fixed.free:
            if _adds_no_rows(source) or is_key(context, source, {n for s, n in fixed.columns if s is source}):
                fixed.sources.add(source)
        if before == (len(fixed.sources), len(fixed.columns)):
            return fixed


def is_fixed(context: Context, fixed: Fixed, value: Value) -> bool:
    columns = columns_in(context, value)
    return columns is not None and all(map(fixed.has, columns))


def is_key(context: Context, source: Source, names: set[str]) -> bool:
    """Does the source have at most one row for each value of these columns?"""
    if source.scope is None:
        keys = (*source.table.keys, *context.once(partial_keys, source.table)) if source.table else ()
        return any(all(name.lower() in names for name in key) for key in keys)
    return context.once(_is_key_of_query, source, frozenset(names))


def _is_key_of_query(context: Context, source: Source, names: frozenset[str]) -> bool:
    scope = source.scope
    assert scope is not None
    if row_limit(scope) == 1:
        return True
    outputs = scope.outputs or []
    known = [output.value for name, output in zip(source.names or (), outputs, strict=False) if name in names]
    distinct = scope.node.args.get("distinct")
    if scope.branches or not isinstance(scope.node, exp.Select):
        return bool(distinct and outputs) and len(known) == len(outputs)
    # These are how one row of each kind is picked, so take the author's word for it.
    picks_rows = scope.node.args.get("qualify") or (distinct and distinct.args.get("on"))
    if (known and picks_rows) or any(isinstance(value, exp.Window) for value in known):
        return True
    fixed = fixed_by(context, scope, values=known)

    def all_known(values: Iterable[Value]) -> bool:
        return all(value in known or is_fixed(context, fixed, value) for value in values)

    if distinct and outputs and all_known(output.value for output in outputs):
        return True
    if is_aggregated(context, scope):
        keys = group_keys(context, scope)
        return keys is not None and all_known(keys)
    return not fixed.free


def is_one_row(context: Context, scope: Scope) -> bool:
    return is_key(context, Source("", scope.node, scope=scope), set())


def equalities(context: Context, scope: Scope) -> list[tuple[SourceColumn, SourceColumn]]:
    """The pairs of columns that the joins and filters equate, each in both orders."""
    rules = context.once(_dependencies, scope)
    return [(needed[0], column) for needed, column in rules if len(needed) == 1]


def is_filtered(context: Context, scope: Scope, source: Source) -> bool:
    """Is one of its columns held to a single value?"""
    return any(
        not needed and column.source is source for needed, column in context.once(_dependencies, scope)
    )


def is_matched_by_period(context: Context, scope: Scope, source: Source) -> bool:
    """Is a value held between two of its columns, as when a history table gives the version then in force?"""
    conditions = [each for join in joins_of(scope) for each in conjuncts(join.args.get("on"))]
    bounds = {
        column.name
        for condition in conditions + where_of(scope)
        for test in condition.find_all(exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Between)
        if any(each.source is not source for each in columns_in(context, test) or ())
        for column in columns_in(context, test) or ()
        if column.source is source
    }
    return len(bounds) > 1


def siblings_read(context: Context, scope: Scope, source: Source) -> list[Source]:
    """The sources that a lateral one reads. It has rows of its own for each of theirs."""
    if source.node.args.get("joins"):
        return []
    bindings = map(context.resolved.binding, source.node.find_all(exp.Column))
    read = {each.source for each in bindings if isinstance(each, SourceColumn)}
    return [each for each in scope.sources if each in read and each is not source]


def is_many_side(context: Context, fixed: Fixed, source: Source) -> bool:
    """Do the declared keys say that this source has many rows for one of the fixed ones?"""
    matched: dict[Source, set[str]] = {}
    for one, many in equalities(context, fixed.scope):
        child = origin(context, many)
        if many.source is source and one.source in fixed.sources and child:
            is_foreign = any(child.column.name in key.columns for key in child.table.foreign_keys)
            matched.setdefault(one.source, set()).add(one.name)
            if is_foreign or is_key(context, one.source, matched[one.source]):
                return True
    return False


def _adds_no_rows(source: Source) -> bool:
    join = source.join
    return join is not None and (join.kind in ("SEMI", "ANTI") or join.method in ("ASOF", "POSITIONAL"))


def _dependencies(context: Context, scope: Scope) -> list[tuple[list[SourceColumn], SourceColumn]]:
    rules = [([a], b) for pair in scope.using for a, b in (pair, pair[::-1])]
    conditions = [each for join in joins_of(scope) for each in conjuncts(join.args.get("on"))]
    for condition in conditions + where_of(scope):
        if isinstance(condition, exp.EQ | exp.NullSafeEQ):
            sides = [side for a, b in equated(condition) for side in ((a, b), (b, a))]
        elif isinstance(condition, exp.In) and len(condition.expressions) == 1:
            sides = [(condition.this, condition.expressions[0])]
        elif isinstance(condition, exp.Column | exp.Is):
            sides = [(condition if isinstance(condition, exp.Column) else condition.this, exp.true())]
        else:
            continue
        for target, value in sides:
            target = bare(target)
            column = source_column(context, target.this if isinstance(target, exp.Cast) else target)
            needed = columns_in(context, value)
            if column and needed is not None and not isinstance(value, exp.Any):
                rules.append((needed, column))
    return rules
