"""MySQL takes an ENUM for its label's position when it sorts or computes. On generated rows it is text."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.names.scopes import Output, Resolved, SourceColumn
from sqlverdict.schema import Column

_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg, exp.Sum, exp.Avg)
_CONDITIONS = (exp.Where, exp.Having, exp.Connector, exp.Not)


def enum_read_as_a_number(resolved: Resolved) -> str | None:
    """The name of such a column, if reading it as text could change the query's answer."""
    for each in (resolved, *resolved.views.values()):
        for column in _enums_read_as_numbers(each):
            return column.name
    return None


def _enums_read_as_numbers(resolved: Resolved) -> Iterator[Column]:
    tree = resolved.query.tree
    for node in tree.find_all(exp.Column, exp.Ordered) if tree else ():
        if isinstance(node, exp.Ordered):
            owner = node.find_ancestor(exp.Query)
            scope, key = owner and resolved.scope(owner), node.this.unnest()
            column = _enum_behind(resolved.key(scope, key) if scope else key, resolved)
            if column and not _is_in_order(column.enum):
                yield column
        elif (column := _enum_behind(node, resolved)) and _is_operand_of_numbers(node, resolved):
            yield column


def _is_in_order(labels: tuple[str, ...]) -> bool:
    """As every collation sorts them."""
    is_plain = all(label.isascii() and label.isalnum() for label in labels)
    return is_plain and list(labels) == sorted(labels) == sorted(labels, key=str.lower)


def _is_operand_of_numbers(node: exp.Expr, resolved: Resolved) -> bool:
    while isinstance(node.parent, exp.Paren):
        node = node.parent
    parent = node.parent
    if isinstance(parent, exp.Cast):
        return not parent.to.is_type(*exp.DataType.TEXT_TYPES)
    if isinstance(parent, exp.Predicate):
        return any(_is_number(other, resolved) for other in parent.iter_expressions())
    if isinstance(parent, exp.Case) and parent.this is node:
        return any(_is_number(branch.this, resolved) for branch in parent.args["ifs"])
    return isinstance(parent, _ARITHMETIC + _CONDITIONS)


def _is_number(node: exp.Expr, resolved: Resolved) -> bool:
    binding = resolved.binding(node)
    declared = binding.declared if isinstance(binding, SourceColumn) else None
    return node.is_number or isinstance(node, exp.Boolean) or bool(declared and declared.kind.is_number)


def _enum_behind(value: object, resolved: Resolved) -> Column | None:
    """Through aliases, derived tables and views."""
    seen = set()
    while id(value) not in seen:  # a recursive query leads back to itself
        seen.add(id(value))
        if isinstance(value, exp.Expr):
            value = resolved.binding(value.unnest())
        elif isinstance(value, Output):
            value = value.value
        elif isinstance(value, SourceColumn):
            if value.declared and value.declared.enum:
                return value.declared
            value = value.output
    return None
