"""Take conditions apart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.columns import bare, holder, parts, text_value
from sqlverdict.names.scopes import Scope

OPERATORS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NEGATED = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_STRICT_OPERATIONS = (exp.Paren, exp.Cast, exp.Lower, exp.Upper, exp.Trim, exp.Neg, exp.Abs, exp.Extract)


class Comparison(NamedTuple):
    """`subject operator value`, where the value reads no column. IN and BETWEEN yield one for each value."""

    node: exp.Expr
    subject: exp.Expr
    operator: str
    value: exp.Expr


def conjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    return _operands(node, exp.And)


def disjuncts(node: exp.Expr | None) -> list[exp.Expr]:
    return _operands(node, exp.Or)


def _operands(node: exp.Expr | None, connector: type[exp.Connector]) -> list[exp.Expr]:
    found, pending = [], [] if node is None else [node]
    while pending:
        part = bare(pending.pop())
        if isinstance(part, connector):
            pending += (part.expression, part.this)
        else:
            found.append(part)
    return found


def equated(test: exp.Binary) -> list[tuple[exp.Expr, exp.Expr]]:
    """The two sides of an equality. `(a, b) = (c, d)` has a pair for each place."""
    left, right = bare(test.this), bare(test.expression)
    if isinstance(left, exp.Tuple) and isinstance(right, exp.Tuple):
        return list(zip(left.expressions, right.expressions, strict=False))
    return [(test.this, test.expression)]


def where_of(scope: Scope) -> list[exp.Expr]:
    where = scope.node.args.get("where")
    return conjuncts(where and where.this)


def joins_of(scope: Scope) -> list[exp.Join]:
    return [source.join for source in scope.sources if source.join]


def filters_of(scope: Scope) -> list[exp.Expr]:
    """The conditions that every row of the FROM clause meets: WHERE, and the ON of inner joins."""
    inner = [join for join in joins_of(scope) if not join.side and join.kind != "ANTI"]
    return [*(each for join in inner for each in conjuncts(join.args.get("on"))), *where_of(scope)]


def is_negated(node: exp.Expr) -> bool:
    return isinstance(holder(node), exp.Not) != bool(node.args.get("negate"))


def with_its_not(node: exp.Expr) -> exp.Expr:
    """The whole of `a NOT IN b`, which is parsed as a NOT around an IN."""
    return node.parent if isinstance(node.parent, exp.Not) else node


def is_constant(context: Context, node: exp.Expr) -> bool:
    if isinstance(node, exp.Literal) or text_value(context, node) is not None:
        return True
    return not any(isinstance(part, exp.Column | exp.Select | exp.AggFunc) for part in parts(node))


def comparisons(context: Context) -> list[Comparison]:
    """Every comparison with a constant in the query. A NOT directly around it is in its operator."""
    return context.once(_all_comparisons)


def _all_comparisons(context: Context) -> list[Comparison]:
    nodes = context.nodes(*OPERATORS, exp.In, exp.Between)
    return [comparison for node in nodes for comparison in comparisons_in(context, node)]


def comparisons_in(context: Context, node: exp.Expr) -> Iterator[Comparison]:
    tests: list[tuple[exp.Expr, str, exp.Expr]] = []
    if operator := OPERATORS.get(type(node)):
        left, right = node.this, node.expression
        tests = [(left, operator, right), (right, _MIRRORED.get(operator, operator), left)]
    elif isinstance(node, exp.In):
        tests = [(node.this, "=", value) for value in node.expressions]
    elif isinstance(node, exp.Between) and not node.args.get("symmetric"):
        tests = [(node.this, ">=", node.args["low"]), (node.this, "<=", node.args["high"])]
    for subject, test, value in tests:
        if is_constant(context, value) and not is_constant(context, subject):
            yield Comparison(node, bare(subject), _NEGATED[test] if is_negated(node) else test, bare(value))


def is_filter(node: exp.Expr) -> bool:
    """Does this condition choose rows, as opposed to values in a CASE or a select list?"""
    parent = node.parent
    while isinstance(parent, exp.Connector | exp.Paren | exp.Not):
        parent = parent.parent
    return isinstance(parent, exp.Where | exp.Having | exp.Join | exp.Qualify)


def never_null_under(condition: exp.Expr) -> list[exp.Expr]:
    """Expressions that cannot be NULL in a row for which the condition is true."""
    condition = bare(condition)
    if isinstance(condition, exp.Or):
        first, *others = map(never_null_under, disjuncts(condition))
        return [each for each in first if all(each in other for other in others)]
    if isinstance(condition, exp.And):
        return [each for part in conjuncts(condition) for each in never_null_under(part)]
    test = bare(condition.this) if isinstance(condition, exp.Not) else condition
    if isinstance(test, exp.Is):
        is_null_test = isinstance(test.expression, exp.Null)
        operands = [test.this] if is_null_test == is_negated(test) else []
    elif type(test) in OPERATORS or isinstance(test, exp.Like | exp.ILike):
        operands = [test.this, test.expression]
    elif isinstance(test, exp.In | exp.Between):
        operands = [test.this]
    else:
        operands = [test] if isinstance(test, exp.Column) else []
    found = []
    while operands:
        found.append(operand := operands.pop())
        if isinstance(operand, _STRICT_OPERATIONS):
            operands.append(operand.expression if isinstance(operand, exp.Extract) else operand.this)
        elif isinstance(operand, exp.Add | exp.Sub | exp.Mul | exp.Div):
            operands += (operand.this, operand.expression)
    return found


def in_place_of(node: exp.Expr, text: str, connector: type[exp.Connector]) -> str:
    """A condition joined by AND or OR, in brackets unless it is safe without them where the node stands."""
    is_safe = isinstance(node.parent, exp.Where | exp.Having | exp.Join | exp.Paren | connector)
    return text if is_safe else f"({text})"
