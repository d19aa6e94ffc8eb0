"""Whether a value can be NULL, by the schema and the query's own conditions."""

from __future__ import annotations

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.columns import Value, bare, source_column
from sqlverdict.checks.support.conditions import conjuncts, filters_of, never_null_under
from sqlverdict.names.scopes import Scope, SourceColumn

_NULL_ONLY_FOR_NULL = (exp.Cast, exp.Lower, exp.Upper, exp.Trim, exp.Neg, exp.Abs, exp.Length)
_OF_A_GROUP = (exp.Min, exp.Max, exp.Sum, exp.Avg)


def may_yield_null(context: Context, scope: Scope, position: int) -> bool:
    if scope.branches:
        found = [may_yield_null(context, branch, position) for branch in scope.branches if scope.is_plain]
        if not found or isinstance(scope.node, exp.Except):
            return not found or found[0]
        return all(found) if isinstance(scope.node, exp.Intersect) else any(found)
    outputs = scope.outputs or []
    return position >= len(outputs) or may_be_null(context, scope, outputs[position].value)


def may_be_null(context: Context, scope: Scope, value: Value, ignoring: exp.Expr | None = None) -> bool:
    """In the rows that the SELECT keeps, if one of its conditions is left out. True if that is not known."""
    column = source_column(context, value)
    having = scope.node.args.get("having")
    conditions = [*filters_of(scope), *conjuncts(having and having.this)]
    for guarded in (part for each in conditions if each is not ignoring for part in never_null_under(each)):
        if guarded == value or (column is not None and source_column(context, guarded) == column):
            return False
    if column is not None:
        return _column_may_be_null(context, scope, column)
    assert isinstance(value, exp.Expr)
    node = bare(value)
    if isinstance(node, exp.Coalesce):
        return all(may_be_null(context, scope, each, ignoring) for each in (node.this, *node.expressions))
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.DPipe):
        return any(may_be_null(context, scope, each, ignoring) for each in (node.this, node.expression))
    is_of_group = isinstance(node, _OF_A_GROUP) and scope.node.args.get("group")
    if is_of_group or (isinstance(node, _NULL_ONLY_FOR_NULL) and not isinstance(node, exp.TryCast)):
        return may_be_null(context, scope, node.this, ignoring)
    return not isinstance(node, exp.Literal | exp.Count | exp.Boolean)


def _column_may_be_null(context: Context, scope: Scope, column: SourceColumn) -> bool:
    source = column.source
    if source.is_optional or column.position is None:
        return True
    if any(column in pair and not pair[1].source.is_optional for pair in scope.using):
        return False
    if source.scope is not None:
        return context.once(may_yield_null, source.scope, column.position)
    declared = column.declared
    if source.table is None or declared is None:
        return True
    return declared.nullable and declared.name not in source.table.primary_key
