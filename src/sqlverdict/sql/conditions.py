"""The parts of a condition."""

from collections.abc import Iterator

from sqlglot import exp


def conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    """What AND joins in a condition, a WHERE or a HAVING, without brackets and in the order written."""
    pending = [] if condition is None else [condition]
    while pending:
        part = pending.pop()
        if isinstance(part, exp.Where | exp.Having | exp.Paren | exp.And):
            pending += part.iter_expressions(reverse=True)
        else:
            yield part
