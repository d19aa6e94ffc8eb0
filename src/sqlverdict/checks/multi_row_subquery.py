"""A comparison with a subquery of several rows, of which SQLite silently takes the first."""

from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.conditions import OPERATORS
from sqlverdict.checks.support.grain import is_one_row
from sqlverdict.checks.support.probes import Draft, effect_of

NAME = "multi_row_subquery"


def multi_row_subquery(context: Context) -> Iterator[Flag]:
    if context.dialect != "sqlite":  # the others refuse it
        return
    for subquery in context.nodes(exp.Subquery):
        test, scope = subquery.parent, context.resolved.scope(subquery)
        if test is None or type(test) not in OPERATORS or scope is None or is_one_row(context, scope):
            continue
        # With ORDER BY, the first row is the one that is meant.
        draft = None if scope.node.args.get("order") else Draft.of(context, scope)
        rows = draft and draft.run(exp.select("*").distinct().from_(draft.whole().subquery("q")).limit(2))
        if rows and len(rows) > 1:
            text = f"{context.text(test.this)} IN {context.text(subquery)}"
            is_equality = isinstance(test, exp.EQ) and subquery is test.expression
            edit = context.replacing(test, text, NAME, "match any of its rows") if is_equality else None
            effect = effect_of(context, edit)
            yield Flag(
                NAME,
                Severity.WARN if effect and not effect.is_change else Severity.ERROR,
                "This subquery has several rows, and SQLite compares with only the first.",
                location=context.locate(test),
                evidence=effect.evidence if effect else "it returns more than one value",
                suggestion=edit,
            )
