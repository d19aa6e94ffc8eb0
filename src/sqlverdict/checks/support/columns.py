"""What an expression is: a column of which table, a literal of which value, of which type."""

from __future__ import annotations

import re
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.names.scopes import Output, QuotedText, Source, SourceColumn
from sqlverdict.names.spelling import written_name
from sqlverdict.schema import Column, Kind, Table
from sqlverdict.schema.kinds import kind_of as kind_of_type

Value = exp.Expr | SourceColumn

_QUERIES = (exp.Select, exp.SetOperation)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Origin(NamedTuple):
    """A column of a table."""

    table: Table
    column: Column

    def __str__(self) -> str:
        return f"{self.table.name}.{self.column.name}"


def bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, exp.Paren):
        node = node.this
    return node


def holder(node: exp.Expr) -> exp.Expr | None:
    """The node's parent, past any brackets."""
    parent = node.parent
    while isinstance(parent, exp.Paren):
        parent = parent.parent
    return parent


def parts(node: exp.Expr) -> list[exp.Expr]:
    """The node and all inside it, but for the insides of subqueries."""
    return list(node.dfs(prune=lambda part: isinstance(part, _QUERIES)))


def source_column(context: Context, value: Value) -> SourceColumn | None:
    """The column of a FROM item that this is, through brackets and aliases."""
    if isinstance(value, SourceColumn):
        return value
    binding = context.resolved.binding(value := bare(value))
    if binding is None or any(value is name for name in context.resolved.doubtful):
        return None
    if isinstance(binding, Output):
        return source_column(context, binding.value)
    return binding if isinstance(binding, SourceColumn) else None


def columns_in(context: Context, value: Value) -> list[SourceColumn] | None:
    """The columns that an expression reads, outside its subqueries. None if one is not known."""
    if isinstance(value, SourceColumn):
        return [value]
    found: list[SourceColumn] = []
    for part in parts(value):
        if isinstance(part, exp.Column):
            binding = context.resolved.binding(part)
            inner = columns_in(context, binding.value) if isinstance(binding, Output) else []
            if binding is None or inner is None:
                return None
            found += [binding] if isinstance(binding, SourceColumn) else inner
    return found


def definition(context: Context, value: Value) -> Value:
    """Follow aliases, derived tables, CTEs and views, to a table's column or a computed expression."""
    while True:
        if not isinstance(value, SourceColumn):
            binding = context.resolved.binding(value := bare(value))
            if isinstance(binding, Output):
                value = binding.value
                continue
        column = source_column(context, value)
        if column is None:
            return value
        scope, output = column.source.scope, column.output
        if scope is None or scope.branches or output is None:
            return column
        value = output.value


def origin(context: Context, value: Value) -> Origin | None:
    column = definition(context, value)
    if isinstance(column, SourceColumn) and column.source.table and column.declared:
        return Origin(column.source.table, column.declared)
    return None


def is_same(context: Context, one: Value, other: Value) -> bool:
    """The same expression over the same columns, however they are qualified or bracketed."""
    ours, theirs = source_column(context, one), source_column(context, other)
    if ours or theirs or isinstance(one, SourceColumn) or isinstance(other, SourceColumn):
        return ours == theirs
    one, other = bare(one), bare(other)
    if type(one) is not type(other):
        return False
    inside, others = list(one.iter_expressions()), list(other.iter_expressions())
    if isinstance(one, exp.Column | exp.Query) or not inside or len(inside) != len(others):
        return one == other
    return all(is_same(context, a, b) for a, b in zip(inside, others, strict=True)) and _leaves(
        one
    ) == _leaves(other)


def _leaves(node: exp.Expr) -> dict[str, object]:
    return {
        name: value for name, value in node.args.items() if value and not isinstance(value, exp.Expr | list)
    }


def text_value(context: Context, node: exp.Expr) -> str | None:
    node = bare(node)
    if isinstance(node, exp.Literal):
        return node.name if node.is_string else None
    binding = context.resolved.binding(node)
    return binding.text if isinstance(binding, QuotedText) else None


def number_value(node: exp.Expr) -> float | None:
    node = bare(node)
    if isinstance(node, exp.Neg):
        number = number_value(node.this)
        return None if number is None else -number
    try:
        return float(node.name) if isinstance(node, exp.Literal) and not node.is_string else None
    except ValueError:
        return None


def kind(context: Context, value: Value) -> Kind | None:
    """None where the declared types do not settle it."""
    column = source_column(context, value)
    # Once a column, or a chain of CTEs that each read the last twice would take exponential time.
    return context.once(_kind, column) if column else _kind(context, value)


def _kind(context: Context, value: Value) -> Kind | None:
    node = definition(context, value)
    if isinstance(node, SourceColumn):
        return node.declared.kind if node.declared else None
    if isinstance(node, exp.Literal):
        return Kind.TEXT if node.is_string else Kind.INTEGER if node.is_int else Kind.DECIMAL
    if isinstance(node, exp.Cast):
        return kind_of_type(node.to.sql(), "duckdb")
    if isinstance(node, exp.Count | exp.CountIf | exp.Length):
        return Kind.INTEGER
    if isinstance(node, exp.Predicate | exp.Connector | exp.Not):
        return Kind.INTEGER if context.dialect in ("sqlite", "mysql") else Kind.BOOLEAN
    if isinstance(node, exp.Subquery):
        scope = context.resolved.scope(node)
        return kind(context, scope.outputs[0].value) if scope and scope.outputs else None
    if isinstance(node, exp.Sum) and context.dialect == "postgres":
        summed = origin(context, node.this)
        if summed and summed.column.type.lower() in ("bigint", "int8", "bigserial"):
            return Kind.DECIMAL
    operands = [each for each in _operands(node) if not isinstance(each, exp.Null)]
    kinds = {kind(context, operand) for operand in operands}
    if len(kinds) == 1 and (not isinstance(node, exp.Binary) or Kind.INTEGER in kinds):
        return kinds.pop()
    return Kind.DECIMAL if kinds and all(each and each.is_number for each in kinds) else None


def _operands(node: exp.Expr) -> list[exp.Expr]:
    """The operands whose type is the node's own."""
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Mod):
        return [node.this, node.expression]
    if isinstance(
        node, exp.Sum | exp.Min | exp.Max | exp.Abs | exp.Neg | exp.Nullif | exp.Window | exp.Filter
    ):
        return [node.this]
    if isinstance(node, exp.Distinct):
        return list(node.expressions)
    return branches(node)


def branches(node: exp.Expr) -> list[exp.Expr]:
    """The values that a CASE, IF or COALESCE chooses between."""
    if isinstance(node, exp.Coalesce):
        return [node.this, *node.expressions]
    if isinstance(node, exp.Case):
        choices = [*(each.args["true"] for each in node.args["ifs"]), node.args.get("default")]
    elif isinstance(node, exp.If):
        choices = [node.args["true"], node.args.get("false")]
    else:
        return []
    return [choice for choice in choices if choice is not None]


def name_words(name: str) -> list[str]:
    """The words of a name in snake case or camel case."""
    return [word.lower() for word in _WORD.findall(name)]


def source_name(source: Source) -> str:
    return source.table.name if source.table else source.node.name or source.alias or "the subquery"


def reference(context: Context, source: Source, name: str) -> str:
    """SQL for a column of a source, as it would be written in that source's SELECT."""
    declared = source.table.column(name) if source.table else None
    name = written_name(declared.name if declared else name, context.dialect)
    alias = source.node.args.get("alias")
    prefix = alias.this if isinstance(alias, exp.TableAlias) else source.node.this
    return f"{prefix.sql(context.dialect)}.{name}" if isinstance(prefix, exp.Identifier) else name
