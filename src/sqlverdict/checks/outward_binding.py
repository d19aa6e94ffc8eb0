"""A subquery that selects a column which only the outer query has."""

from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Repair, Severity
from sqlverdict.checks.support.aggregates import argument, is_aggregate
from sqlverdict.checks.support.columns import origin, reference, source_column, source_name
from sqlverdict.checks.support.keys import key_families
from sqlverdict.names.scopes import Scope, SourceColumn

NAME = "outward_binding"


def outward_binding(context: Context) -> Iterator[Flag]:
    for scope in context.selects:
        is_a_value = isinstance(scope.node.parent, exp.Subquery | exp.SetOperation | exp.Any | exp.All)
        if (
            scope.parent is None
            or not (is_a_value and scope.sources and scope.outputs)
            or len(scope.outputs) > 1
        ):
            continue
        value = scope.outputs[0].value
        name = argument(value) if isinstance(value, exp.Expr) and is_aggregate(value) else value
        column = source_column(context, name) if isinstance(name, exp.Column) else None
        if not isinstance(name, exp.Column) or column is None or column.source in scope.sources:
            continue
        inner = ", ".join(map(source_name, scope.sources))
        cause = "" if name.table else f"{inner} has no column {name.name}, so "
        yield Flag(
            NAME,
            Severity.WARN if name.table else Severity.ERROR,
            f"Here {cause}{context.text(name)} is the outer row's own, from {source_name(column.source)}. "
            f"The subquery returns nothing from {inner}.",
            {"column": name.name},
            location=context.locate(name),
            suggestion=_related_column(context, scope, name, column),
        )


def _related_column(context: Context, scope: Scope, name: exp.Expr, column: SourceColumn) -> Repair | None:
    outer = origin(context, column)
    family = key_families(context.schema).get(outer, set()) if context.schema and outer else set()
    found = [(source, each) for source in scope.sources for each in family if each.table is source.table]
    if len(found) != 1:
        return None
    text = reference(context, found[0][0], found[0][1].column.name)
    return context.replacing(name, text, "declared_key", "select the column that the foreign key names")
