"""Read an expression as a term."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable

from sqlglot import exp

from sqlverdict.equivalence.prove import logic
from sqlverdict.equivalence.prove.context import Context, NoProofError, require
from sqlverdict.equivalence.prove.domains import ZERO_IS_NULL, column_domains, comparison_collation, domain_of
from sqlverdict.equivalence.prove.functions import (
    AGGREGATES,
    COLLATING,
    ORDER_DEPENDENT_AGGREGATES,
    RANKINGS,
    SCALARS,
    WINDOW_FUNCTIONS,
    usual_name,
)
from sqlverdict.equivalence.prove.literals import number
from sqlverdict.equivalence.prove.reading.casts import cast_type
from sqlverdict.equivalence.prove.reading.nodes import direction, only
from sqlverdict.equivalence.prove.reading.text import DISGUISE
from sqlverdict.equivalence.prove.terms import NULL, Call, Const, Nested, Relation, Select, Term, width
from sqlverdict.sql.query import Query

_Names = dict[type[exp.Expr], str]
_COMPARISONS: _Names = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_OPERATORS: _Names = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.IntDiv: "//",
    exp.Mod: "%",
    exp.DPipe: "||",
}
_PATTERNS: _Names = {exp.Like: "LIKE", exp.ILike: "ILIKE", exp.Glob: "GLOB"}
_PLAIN_AGGREGATES: _Names = {
    exp.Count: "COUNT",
    exp.Sum: "SUM",
    exp.Avg: "AVG",
    exp.Min: "MIN",
    exp.Max: "MAX",
}
_CLOCKS = (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp)
_TAKES_DATE_PARTS = ("tsql", "snowflake", "bigquery")


class ExpressionReader(ABC):
    def __init__(self, query: Query, context: Context) -> None:
        self.query, self.context, self.dialect = query, context, context.dialect
        self.is_rigid = False

    @abstractmethod
    def column(self, node: exp.Column) -> Term: ...

    @abstractmethod
    def subquery(self, node: exp.Expr, *, needs_outputs: bool = True) -> Relation: ...

    def note_merging(self, terms: Iterable[Term]) -> None:
        """Of 'a' and 'A' that compare equal, the engine keeps whichever it meets first or last."""
        self.is_rigid |= any(domain_of(term, self.dialect).is_loose for term in terms)

    def term(self, node: exp.Expr) -> Term:
        self.context.spend()
        kind = type(node)
        if isinstance(node, exp.Column):
            return self.column(node)
        if kind is exp.Literal:
            return Const("text", node.name) if node.is_string else number(node.name, self.dialect)
        if kind is exp.Paren:
            return self.term(node.this)
        if kind in _COMPARISONS:
            return logic.comparison(_COMPARISONS[kind], *self._sides(node), self.dialect)
        if kind in _OPERATORS:
            return self._arithmetic(_OPERATORS[kind], node)
        term = self._condition(node) or self._value(node)
        if isinstance(term, Call) and (term.name in COLLATING or term.detail.endswith("DISTINCT")):
            self.note_merging(term.args)
        return term

    def _sides(self, node: exp.Expr, *flags: str) -> tuple[Term, Term]:
        only(node, "this", "expression", *flags)
        return self.term(node.this), self.term(node.expression)

    def _terms(self, nodes: Iterable[exp.Expr]) -> tuple[Term, ...]:
        return tuple(map(self.term, nodes))

    def _arithmetic(self, name: str, node: exp.Expr) -> Term:
        """Numbers may swap around + and *, but nothing is regrouped. + may also join texts or lists."""
        sides = self._sides(node, "typed", "safe")  # these flags only restate the dialect
        is_numeric = self.context.is_sqlite or any(domain_of(side, self.dialect).is_number for side in sides)
        commutes = name == "*" or (name == "+" and is_numeric)
        return Call(name, sides, "commutes" if commutes else "")

    def _condition(self, node: exp.Expr) -> Term | None:
        kind, dialect = type(node), self.dialect
        if kind in (exp.And, exp.Or):
            terms = self._terms(node.flatten(unnest=False))
            return logic.conjunction(terms) if kind is exp.And else logic.disjunction(terms)
        if kind is exp.Not:
            return logic.negation(self.term(node.this), dialect)
        if kind is exp.Between:
            only(node, "this", "low", "high")
            subject, low, high = self._terms(node.args[name] for name in ("this", "low", "high"))
            return logic.between(subject, low, high, dialect)
        if kind is exp.In:
            return self._in(node)
        if kind is exp.Exists:
            only(node, "this")
            return Nested("EXISTS", (), "", self.subquery(node.this, needs_outputs=False))
        if kind in (exp.NullSafeEQ, exp.NullSafeNEQ):
            require(not isinstance(node.expression.unnest(), exp.Boolean), "SQLite tests truth here")
            same = logic.comparison("SAME", *self._sides(node), dialect)
            return same if kind is exp.NullSafeEQ else logic.negation(same, dialect)
        escape: tuple[Term, ...] = ()
        if kind is exp.Escape:
            node, escape = node.this, (self.term(node.expression),)
        if type(node) in _PATTERNS:
            test = Call(_PATTERNS[type(node)], (*self._sides(node, "negate"), *escape))
        elif kind is exp.Is and isinstance(node.expression, exp.Null | exp.Boolean):
            subject, value = self._sides(node, "negate")
            test = Call("IS NULL", (subject,)) if value == NULL else Call("IS", (subject, value))
            if value == NULL and dialect == "mysql" and not _is_negated(node):
                self.is_rigid |= domain_of(subject, dialect).type.endswith(ZERO_IS_NULL)
        else:
            require(not escape, "ESCAPE after an unknown operator")
            return None
        return logic.negation(test, dialect) if node.args.get("negate") else test

    def _in(self, node: exp.Expr) -> Term:
        only(node, "this", "expressions", "query")
        subject, query = self.term(node.this), node.args.get("query")
        if query is None:
            require(not any(isinstance(item.unnest(), exp.Query) for item in node.expressions), "IN ((...))")
            return logic.in_list(subject, list(self._terms(node.expressions)), self.dialect)
        require(not isinstance(query.this, exp.Subquery), "engines disagree on IN ((SELECT ...))")
        relation = self._one_column(query)
        if isinstance(relation, Select):
            collation = comparison_collation(subject, relation.outputs[0], self.dialect)
        else:
            self.is_rigid |= column_domains(relation, self.dialect)[0].is_loose
            collation = comparison_collation(subject, NULL, self.dialect)
        return Nested("IN", (subject,), collation, relation)

    def _one_column(self, node: exp.Expr) -> Relation:
        relation = self.subquery(node)
        require(width(relation) == 1, "a row value")
        return relation

    def _value(self, node: exp.Expr) -> Term:
        kind = type(node)
        if kind is exp.Null:
            return NULL
        if kind is exp.Boolean:
            return Const("boolean", str(node.this).upper())
        if kind is exp.Neg:
            value = self.term(node.this)
            if isinstance(value, Const) and value.kind in ("integer", "decimal") and value.text[0] != "-":
                return number(f"-{value.text}", self.dialect)
            return Call("NEGATE", (value,))
        if kind is exp.Subquery:
            return Nested("SCALAR", (), "", self._one_column(node))
        if kind is exp.Case:
            return self._case(node)
        if isinstance(node, exp.Cast) and kind in (exp.Cast, exp.TryCast):
            only(node, "this", "to", "safe", "requires_string")
            return Call(node.key.upper(), (self.term(node.this),), cast_type(node, self.query))
        if kind is exp.Collate:
            self.is_rigid = True
            return Call("COLLATE", (self.term(node.this),), node.expression.sql())
        if kind is exp.Extract and isinstance(node.this, exp.Var):
            return Call("EXTRACT", (self.term(node.expression),), node.name.upper())
        if kind is exp.Interval and isinstance(node.args.get("unit"), exp.Var):
            require(isinstance(node.this, exp.Literal) and node.name.isdigit(), "not a plain interval")
            return Call("INTERVAL", (), f"{node.name} {node.text('unit').upper()}")
        if kind in _CLOCKS:
            only(node)
            return Call(node.key.upper())
        if kind is exp.Window:
            return self._window(node)
        call = self._call(node)
        require(call.name not in WINDOW_FUNCTIONS, "a window function without OVER")
        return call

    def _case(self, node: exp.Expr) -> Term:
        tests = list(self._terms(branch.this for branch in node.args["ifs"]))
        values = self._terms(branch.args["true"] for branch in node.args["ifs"])
        default = self.term(node.args["default"]) if node.args.get("default") else NULL
        if node.this:
            subject = self.term(node.this)
            if not logic.compares_one_by_one(subject, tests, self.dialect):
                return Call("CASE OF", (subject, *tests, *values, default))
            tests = [logic.comparison("=", subject, test, self.dialect) for test in tests]
        return Call("CASE", (*(each for pair in zip(tests, values, strict=True) for each in pair), default))

    def _call(self, node: exp.Expr) -> Call:
        kind = type(node)
        if kind is exp.Filter:
            call = self._call(node.this)
            self.note_merging(call.args)
            return Call("FILTER", (self.term(node.expression.this), *call.args), f"{call.name} {call.detail}")
        if kind in (exp.Greatest, exp.Least):  # SQLite's MAX and MIN of several values
            return Call(node.key.upper(), self._terms([node.this, *node.expressions]), "as MIN or MAX")
        if kind in _PLAIN_AGGREGATES:
            only(node, "this", "big_int")
            return self._aggregate(_PLAIN_AGGREGATES[kind], [node.this] if node.this else [])
        if kind is not exp.Anonymous or not node.name.startswith(DISGUISE):
            raise NoProofError(f"unknown: {node.key}")
        name = node.name.removeprefix(DISGUISE).upper()
        if name in AGGREGATES:
            return self._aggregate(name, node.expressions)
        args = self._terms(node.expressions) if name not in SCALARS else self._arguments(node.expressions)
        usual = usual_name(name, self.dialect)
        return Call(name if usual == "CASE" and len(args) != 3 else usual, args)

    def _arguments(self, nodes: list[exp.Expr]) -> tuple[Term, ...]:
        if self.dialect in _TAKES_DATE_PARTS:  # DATEDIFF(day, ...) reads as a column, and is none
            names = [node.name.upper() for node in nodes if isinstance(node, exp.Column) and not node.table]
            require(not any(map(_is_date_part, names)), "a date part")
        return self._terms(nodes)

    def _aggregate(self, name: str, nodes: list[exp.Expr]) -> Call:
        self.is_rigid |= name in ORDER_DEPENDENT_AGGREGATES
        if name == "COUNT" and nodes and isinstance(nodes[0], exp.Star):
            only(nodes[0])
            return Call(name)
        if nodes and isinstance(nodes[0], exp.Distinct):
            only(nodes[0], "expressions")
            args = self._terms([*nodes[0].expressions, *nodes[1:]])
            return Call(name, args, "DISTINCT")
        args = self._terms(nodes)
        counts_rows = name == "COUNT" and args and isinstance(args[0], Const) and args[0] != NULL
        return Call(name, () if counts_rows else args)

    def _window(self, node: exp.Expr) -> Term:
        """Tied rows get one value from a ranking, or from an aggregate over the default frame."""
        only(node, "this", "partition_by", "order", "spec", "over")
        require(node.args.get("over") == "OVER", "KEEP")
        call, spec, order = self._call(node.this), node.args.get("spec"), node.args.get("order")
        self.is_rigid |= spec is not None or not (call.name in RANKINGS or call.name in AGGREGATES)
        self.note_merging(call.args)
        frame = ""
        if spec is not None:
            require(not spec.find(exp.Column, exp.Cast, exp.Query), "a computed frame")
            frame = repr([(name, str(value).upper()) for name, value in sorted(spec.args.items()) if value])
        if order:
            only(order, "expressions")
        keys = [Call("BY", (self.term(key.this),), direction(key)) for key in (order or node).expressions]
        partition = Call("PARTITION", self._terms(node.args.get("partition_by") or ()))
        return Call("OVER", (Call("OF", call.args), partition, *keys), f"{call.name} {call.detail} {frame}")


def _is_date_part(name: str) -> bool:
    stems = ("YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MIN", "SEC", "MILLI", "MICRO", "NANO", "ISO")
    return len(name) <= 2 or name.startswith(stems) or name in ("YYYY", "MON", "DOW", "DOY", "QTR", "MCS")


def _is_negated(test: exp.Expr) -> bool:
    """Written as IS NOT NULL, which sqlglot reads as a NOT around the test."""
    is_under_one_not = isinstance(test.parent, exp.Not) and not test.parent.find_ancestor(exp.Not)
    return bool(test.args.get("negate")) != is_under_one_not
