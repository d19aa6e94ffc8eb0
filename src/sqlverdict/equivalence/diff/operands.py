"""What little a trap needs to know of its operands: their kind, and whether they can be NULL."""

from __future__ import annotations

from sqlglot import exp

from sqlverdict.equivalence.diff.keys import Value
from sqlverdict.names.scopes import Output, QuotedText, Resolved, SourceColumn
from sqlverdict.schema import Column, Kind
from sqlverdict.schema.kinds import kind_of

_KEEP_THEIR_KIND = (exp.Neg, exp.Abs, exp.Sum, exp.Min, exp.Max, exp.Nullif, exp.Window, exp.Filter)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Coalesce)
_COUNTS = (exp.Count, exp.RowNumber, exp.Rank, exp.DenseRank)
_FRACTIONS = (exp.Sqrt, exp.Ln, exp.Log, exp.Exp, exp.Stddev)
_TEXTS = (exp.Lower, exp.Upper, exp.Trim, exp.Substring, exp.Concat, exp.DPipe, exp.National)


class Operands:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved
        # Remembered, since a CTE that reads the last one twice doubles the paths to a column.
        self._kinds: dict[int, Kind | None] = {}
        self._nullable: dict[int, bool] = {}

    def origin(self, value: Value) -> Value:
        """The table's column or the expression behind a name, through aliases, CTEs and views."""
        return self._trail(value)[-1]

    def declared(self, value: Value) -> Column | None:
        origin = self.origin(value)
        return origin.declared if isinstance(origin, SourceColumn) else None

    def kind(self, value: Value) -> Kind | None:
        """None if it is not known."""
        node = self.origin(value)
        if isinstance(node, SourceColumn):
            return node.declared.kind if node.declared and node.declared.kind is not Kind.OTHER else None
        if id(node) not in self._kinds:
            self._kinds[id(node)] = self._kind_of_expression(node)
        return self._kinds[id(node)]

    def _kind_of_expression(self, node: exp.Expr) -> Kind | None:
        if node.is_string or isinstance(node, _TEXTS) or isinstance(self._resolved.binding(node), QuotedText):
            return Kind.TEXT
        if isinstance(node, exp.Literal):
            return Kind.INTEGER if node.name.isdigit() else Kind.DECIMAL
        if isinstance(node, exp.Cast):
            return kind_of(node.to.sql("duckdb"), "duckdb")
        if isinstance(node, (*_COUNTS, exp.Length)):
            return Kind.INTEGER
        if isinstance(node, _FRACTIONS):
            return Kind.FLOAT
        if isinstance(node, _KEEP_THEIR_KIND):
            return self.kind(node.this)
        if isinstance(node, (*_ARITHMETIC, exp.Case)):
            parts = list(node.iter_expressions())
            if isinstance(node, exp.Case):
                parts = [
                    *(branch.args["true"] for branch in node.args["ifs"]),
                    node.args.get("default") or exp.Null(),
                ]
            kinds = {self.kind(part) for part in parts if not isinstance(part, exp.Null)}
            if kinds & {Kind.DECIMAL, Kind.FLOAT}:
                return Kind.FLOAT
            return kinds.pop() if len(kinds) == 1 and not isinstance(node, exp.Div) else None
        if isinstance(node, exp.Avg | exp.Round) and self.kind(node.this) in (Kind.DECIMAL, Kind.FLOAT):
            return Kind.FLOAT
        return None

    def may_be_null(self, value: Value) -> bool:
        trail = self._trail(value)
        sources = [step.source for step in trail if isinstance(step, SourceColumn)]
        if any(source.is_optional or (source.scope and source.scope.branches) for source in sources):
            return True
        node = trail[-1]
        if isinstance(node, SourceColumn):
            return node.declared is None or node.declared.nullable
        if id(node) not in self._nullable:
            self._nullable[id(node)] = self._expression_may_be_null(node)
        return self._nullable[id(node)]

    def _expression_may_be_null(self, node: exp.Expr) -> bool:
        if isinstance(node, exp.Coalesce):
            return all(map(self.may_be_null, node.iter_expressions()))
        if isinstance(node, exp.Window | exp.Neg | exp.Abs | exp.Lower | exp.Upper | exp.Length):
            return self.may_be_null(node.this)
        if isinstance(node, exp.Add | exp.Sub | exp.Mul):
            return any(map(self.may_be_null, node.iter_expressions()))
        if isinstance(node, exp.Sum | exp.Min | exp.Max | exp.Avg):
            select = node.find_ancestor(exp.Select)
            return not (select and select.args.get("group")) or self.may_be_null(node.this)
        return not isinstance(node, (*_COUNTS, exp.Literal, exp.Boolean))

    def _trail(self, value: Value) -> list[Value]:
        trail = [value]
        while (step := self._step(trail[-1])) is not None and not any(step is seen for seen in trail):
            trail.append(step)
        return trail

    def _step(self, value: Value) -> Value | None:
        if isinstance(value, SourceColumn):
            return value.output.value if value.output else None
        if isinstance(value, exp.Paren | exp.Alias):
            inner: exp.Expr = value.this
            return inner
        binding = self._resolved.binding(value)
        return (
            binding.value
            if isinstance(binding, Output)
            else binding
            if isinstance(binding, SourceColumn)
            else None
        )
