"""`<>` on a child's rows, which finds parents that have another value and not those that lack this one."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.columns import columns_in, source_column, source_name
from sqlverdict.checks.support.conditions import comparisons, is_filter
from sqlverdict.checks.support.grain import fixed_by, is_many_side
from sqlverdict.checks.support.question import asked

NAME = "negated_child_filter"

_ASKS_FOR_NONE = re.compile(
    r"\b(?:never|without|with no|(?:have|has|had) (?:no|not)|(?:do|does|did) not)\b"
    r"|(?:do|does|did|have|has)n't"
)


def negated_child_filter(context: Context) -> Iterator[Flag]:
    scope, said = context.resolved.root, _ASKS_FOR_NONE.search(asked(context))
    if said is None or len(context.selects) > 1 or scope.node.args.get("having"):
        return
    if scope.node.args.get("group") and any(item.find(exp.AggFunc) for item in scope.node.expressions):
        return  # a figure for each parent, with some children left out
    shown = [
        column.source for output in scope.outputs or () for column in columns_in(context, output.value) or ()
    ]
    fixed = fixed_by(context, scope, shown)
    for node, subject, operator, value in comparisons(context):
        column = source_column(context, subject) if operator == "<>" and is_filter(node) else None
        if column is None or node.find_ancestor(exp.Where) is None or column.source in fixed.sources:
            continue
        if shown and any(is_many_side(context, fixed, source) for source in fixed.free):
            parent, child = source_name(shown[0]), source_name(column.source)
            message = (
                f"The question says {said[0]!r}, but a row of {parent} with {context.text(value)} is kept "
                f"if it has any other row of {child}. Use NOT EXISTS."
            )
            yield Flag(NAME, Severity.ERROR, message, location=context.locate(node))
            return
