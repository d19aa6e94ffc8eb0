"""What becomes of the rows that an outer join finds no match for."""

from __future__ import annotations

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.columns import source_column
from sqlverdict.checks.support.conditions import conjuncts, never_null_under, where_of
from sqlverdict.checks.support.grain import equalities
from sqlverdict.checks.support.probes import Draft
from sqlverdict.names.scopes import Scope, Source, SourceColumn


def condition_that_undoes(context: Context, scope: Scope, source: Source) -> exp.Expr | None:
    """A condition in WHERE, or in a later inner join, that no unmatched row can meet."""
    later = scope.sources[scope.sources.index(source) + 1 :]
    is_left_joined = source.join is not None and source.join.side == "LEFT"
    joins = [each.join for each in later if each.join and not each.join.side and is_left_joined]
    for condition in [*where_of(scope), *(part for join in joins for part in conjuncts(join.args.get("on")))]:
        if _needs_a_match(context, condition, source):
            return condition
    return None


def _needs_a_match(context: Context, condition: exp.Expr, source: Source) -> bool:
    if isinstance(condition, exp.Or):
        return all(_needs_a_match(context, side.unnest(), source) for side in condition.iter_expressions())
    columns = filter(None, (source_column(context, each) for each in never_null_under(condition)))
    # USING gives a merged column the value of the side that has one.
    return any(column.source is source and column.name not in source.merged for column in columns)


def join_column(context: Context, scope: Scope, source: Source) -> SourceColumn | None:
    """A column of the source that is NULL exactly where it had no match."""
    pairs = equalities(context, scope)
    return next(
        (ours for theirs, ours in pairs if ours.source is source and theirs.source is not source), None
    )


def has_unmatched_rows(
    context: Context, scope: Scope, source: Source, *, ignoring_where: bool = False
) -> bool | None:
    column, draft = join_column(context, scope, source), Draft.of(context, scope)
    if column is None or draft is None or not draft.is_whole:
        return None
    rows = draft.rows(exp.Literal.number(1))
    if ignoring_where:
        rows.set("where", None)
    return draft.finds(rows.where(exp.Is(this=draft.copy(column), expression=exp.null())))
