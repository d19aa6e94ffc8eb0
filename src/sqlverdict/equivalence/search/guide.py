"""Read a resolved query into the pattern of rows that it asks for."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import exp

from sqlverdict.equivalence.search.calls import read_call
from sqlverdict.equivalence.search.pattern import (
    TRUE,
    AllOf,
    AnyOf,
    Atom,
    Condition,
    Exists,
    Not,
    OneOf,
    Pattern,
    Slot,
    Sometimes,
)
from sqlverdict.equivalence.search.terms import Call, Cell, Const, Term, cells_of, parts_of
from sqlverdict.errors import QueryError
from sqlverdict.names.resolve import QUERIES
from sqlverdict.names.scopes import Output, QuotedText, Resolved, Scope, Source, SourceColumn
from sqlverdict.schema import Kind, Table
from sqlverdict.sql.query import Query

_MAX_SLOTS = 40
_MAX_ATOMS = 400
_MAX_NODES = 20_000
_MAX_LIST_ITEMS = 24
_UNKNOWN = Call("?", ())
_OPERATORS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NullSafeEQ: "=",
    exp.NEQ: "<>",
    exp.NullSafeNEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_RANKS = (exp.RowNumber, exp.Rank, exp.DenseRank)


def read_pattern(resolved: Resolved) -> Pattern:
    reader = _Reader(resolved)
    with suppress(RecursionError):
        instance = reader.scope(resolved.root, {})
        reader.pattern.condition = instance.condition
        reader.pattern.computed += instance.outputs
    for block in resolved.query.blocks:
        if block.cut and block.cut.count is not None:
            offset = block.cut.offset or 0
            reader.pattern.counts += [offset + block.cut.count, *([offset] if offset else [])]
    return reader.pattern


@lru_cache(maxsize=256)
def constraint_pattern(table: Table, dialect: str) -> Pattern:
    """One row that meets the table's CHECKs."""
    reader = _Reader(None, dialect)
    reader.pattern.condition = reader.slot(table)[1]
    return reader.pattern


@lru_cache(maxsize=1024)
def fragment(sql: str, dialect: str) -> exp.Expr | None:
    """The tree of an expression from a table's definition."""
    try:
        tree = Query(f"SELECT ({sql}\n)", dialect).tree
    except QueryError:
        return None
    return tree.expressions[0] if tree and tree.expressions else None


def columns_in(sql: str, table: Table, dialect: str) -> tuple[int, ...]:
    """The positions of the columns that such an expression reads."""
    tree = fragment(sql, dialect)
    if tree is None:
        return tuple(n for n, column in enumerate(table.columns) if column.name.lower() in sql.lower())
    positions = (table.position(column.name) for column in tree.find_all(exp.Column))
    return tuple(position for position in positions if position is not None)


@dataclass(slots=True)
class _Instance:
    """One use of a query block."""

    outputs: list[Term]
    condition: Condition


@dataclass(slots=True)
class _Place:
    """Where an expression is being read."""

    sources: dict[Source, int | _Instance]
    beside: list[Condition] = field(default_factory=list)
    """Conditions met on the way: those of subqueries and CASEs."""
    outputs: dict[Output, Term] = field(default_factory=dict)
    own_slot: int | None = None
    """Set in a table's own definition, where names are that table's columns."""


class _Reader:
    def __init__(self, resolved: Resolved | None, dialect: str = "") -> None:
        self._resolved, self._dialect = resolved, resolved.query.dialect if resolved else dialect
        self.pattern = Pattern()
        self._open: list[Scope] = []
        self._nodes = 0

    def slot(self, table: Table) -> tuple[int, Condition]:
        number = len(self.pattern.slots)
        self.pattern.slots.append(table)
        place = _Place({}, own_slot=number)
        trees = (fragment(check, self._dialect) for check in table.checks)
        checks = [self._condition(tree, place) for tree in trees if tree]
        return number, Slot(number, AllOf(tuple(checks)) if checks else TRUE)

    def scope(self, scope: Scope, outer: dict[Source, int | _Instance]) -> _Instance:
        if scope in self._open or len(self.pattern.slots) >= _MAX_SLOTS or self._nodes > _MAX_NODES:
            return _Instance([], TRUE)
        self._open.append(scope)
        self._nodes += 1
        instance = self._branches(scope, outer) if scope.branches else self._select(scope, outer)
        self._open.pop()
        return instance

    def _branches(self, scope: Scope, outer: dict[Source, int | _Instance]) -> _Instance:
        left, *others = (self.scope(branch, outer) for branch in scope.branches)
        if not others:
            return left
        right = others[0]
        equal = AllOf(
            tuple(self._atom("=", *pair) for pair in zip(left.outputs, right.outputs, strict=False))
        )
        both = AllOf((left.condition, right.condition, Sometimes(0.8, equal)))
        choices = [
            left.condition,
            both,
            *([both] if isinstance(scope.node, exp.Intersect) else [right.condition]),
        ]
        self.pattern.computed += right.outputs
        return _Instance(left.outputs, OneOf(tuple(choices)))

    def _select(self, scope: Scope, outer: dict[Source, int | _Instance]) -> _Instance:
        place, node = _Place(dict(outer)), scope.node
        rows: list[Condition] = []
        for source in scope.sources:
            if source.scope is not None:
                instance = place.sources[source] = self.scope(source.scope, place.sources)
                rows.append(instance.condition)
            elif source.table is not None and source.table.view is None:
                place.sources[source], condition = self.slot(source.table)
                rows.append(condition)
            else:
                rows.append(TRUE)
        outputs = [self._output(output, place) for output in scope.outputs or ()]
        parts: list[Condition] = []
        for source, condition in zip(scope.sources, rows, strict=True):
            on = source.join and source.join.args.get("on")
            joined = [condition, self._condition(on, place) if on else TRUE]
            joined += [
                self._atom("=", self._column(left, place), self._column(right, place))
                for left, right in scope.using
                if right.source is source
            ]
            parts += [Sometimes(0.65, AllOf(tuple(joined)))] if source.is_optional else joined
        for clause, chance in (("where", None), ("having", 0.7), ("qualify", 0.7)):
            if found := node.args.get(clause):
                condition = self._condition(found.this, place)
                parts += _conjuncts(condition) if chance is None else [Sometimes(chance, condition)]
        for clause in ("group", "order"):
            found = node.args.get(clause)
            terms = [self._key(scope, key, place) for key in found.expressions] if found else []
            self.pattern.computed += terms
            if clause == "group":
                self._group_by(terms)
        if node.args.get("distinct"):
            self._group_by(outputs)
        return _Instance(outputs, AllOf((*(part for part in parts if part != TRUE), *place.beside)))

    def _key(self, scope: Scope, key: exp.Expr, place: _Place) -> Term:
        key = key.this if isinstance(key, exp.Ordered) else key
        if isinstance(key, exp.Literal) and key.is_int and 0 < int(key.name) <= len(scope.outputs or ()):
            return self._output((scope.outputs or [])[int(key.name) - 1], place)
        return self._term(key, place)

    def _group_by(self, terms: Iterable[Term]) -> None:
        self.pattern.grouped.update(cell for term in terms for cell in cells_of(term))

    def _output(self, output: Output, place: _Place) -> Term:
        if output not in place.outputs:
            place.outputs[output] = _UNKNOWN  # in case it names itself
            value = output.value
            term = self._column(value, place) if isinstance(value, SourceColumn) else self._term(value, place)
            place.outputs[output] = term
        return place.outputs[output]

    def _column(self, column: SourceColumn, place: _Place) -> Term:
        found = place.sources.get(column.source)
        if found is None or column.position is None:
            return _UNKNOWN
        if isinstance(found, int):
            return self._cell(found, column.position)
        term = found.outputs[column.position] if column.position < len(found.outputs) else _UNKNOWN
        # A term that doubles through each CTE would take forever to walk.
        return term if next((False for n, _ in enumerate(parts_of(term)) if n > 200), True) else _UNKNOWN

    def _cell(self, slot: int, position: int) -> Term:
        generated = self.pattern.slots[slot].columns[position].generated
        if generated is None:
            return Cell(slot, position)
        tree = fragment(generated, self._dialect)
        return self._term(tree, _Place({}, own_slot=slot)) if tree else _UNKNOWN

    def _term(self, node: exp.Expr, place: _Place) -> Term:
        self._nodes += 1
        if isinstance(node, exp.Column):
            return self._name(node, place)
        if isinstance(node, exp.Literal):
            return Const(node.name if node.is_string else literal_value(node.name))
        if isinstance(node, exp.Boolean | exp.Null):
            return Const(node.this)
        if isinstance(node, QUERIES):
            instance = self._subquery(node, place)
            place.beside.append(Sometimes(0.9, instance.condition))
            return instance.outputs[0] if instance.outputs else _UNKNOWN
        if isinstance(node, exp.Case | exp.If):
            return self._case(node, place)
        if isinstance(node, exp.Predicate | exp.Connector | exp.Not):
            self._look_at(self._condition(node, place), place)
            return _UNKNOWN
        if isinstance(node, exp.Filter):
            self._look_at(self._condition(node.expression.this, place), place)
            return self._term(node.this, place)
        if isinstance(node, exp.Window):
            self._group_by(self._term(key, place) for key in node.args.get("partition_by") or ())
            if order := node.args.get("order"):
                self.pattern.computed.append(self._term(order, place))
            return Call("count", ()) if isinstance(node.this, _RANKS) else self._term(node.this, place)
        return read_call(node, lambda part: self._term(part, place), self._is_date)

    def _name(self, node: exp.Column, place: _Place) -> Term:
        if place.own_slot is not None:
            position = self.pattern.slots[place.own_slot].position(node.name)
            return Const(node.name) if position is None else self._cell(place.own_slot, position)
        binding = self._resolved and self._resolved.binding(node)
        if isinstance(binding, SourceColumn):
            return self._column(binding, place)
        if isinstance(binding, Output):
            return self._output(binding, place)
        return Const(binding.text) if isinstance(binding, QuotedText) else _UNKNOWN

    def _is_date(self, cell: Cell) -> bool:
        kind = self.pattern.slots[cell.slot].columns[cell.column].kind
        return self._dialect != "sqlite" and kind in (Kind.DATE, Kind.TIMESTAMP)

    def _subquery(self, node: exp.Expr, place: _Place) -> _Instance:
        scope = self._resolved and self._resolved.scope(node)
        return self.scope(scope, place.sources) if scope else _Instance([], TRUE)

    def _case(self, node: exp.Case | exp.If, place: _Place) -> Term:
        subject = self._term(node.this, place) if isinstance(node, exp.Case) and node.this else None
        arms, tests = node.args.get("ifs") or [node], list[Condition]()
        for arm in arms:
            test = (
                self._atom("=", subject, self._term(arm.this, place))
                if subject
                else self._condition(arm.this, place)
            )
            tests.append(test)
        self._look_at(AnyOf(tuple(tests)), place)
        values = [*(arm.args.get("true") for arm in arms), node.args.get("default"), node.args.get("false")]
        return Call("?", tuple(self._term(value, place) for value in values if value))

    def _look_at(self, condition: Condition, place: _Place) -> None:
        place.beside.append(Sometimes(0.55, condition))

    def _condition(self, node: exp.Expr, place: _Place) -> Condition:
        condition = self._plain_condition(node, place)
        return Not(condition) if node.args.get("negate") else condition

    def _plain_condition(self, node: exp.Expr, place: _Place) -> Condition:
        def term(part: exp.Expr) -> Term:
            return self._term(part, place)

        match node:
            case exp.Paren() | exp.Escape():
                return self._condition(node.this, place)
            case exp.And() | exp.Or():
                parts = tuple(self._condition(part, place) for part in node.flatten())
                return AllOf(parts) if isinstance(node, exp.And) else AnyOf(parts)
            case exp.Not():
                return Not(self._condition(node.this, place))
            case exp.Boolean():
                return TRUE
            case exp.Exists():
                return Exists(self._subquery(node.this, place).condition)
            case exp.In():
                return self._membership(node, place)
            case exp.Between():
                value = term(node.this)
                low, high = term(node.args["low"]), term(node.args["high"])
                return AllOf((self._atom(">=", value, low), self._atom("<=", value, high)))
            case exp.Is() if isinstance(node.expression, exp.Null):
                return self._atom("is null", term(node.this))
            case exp.Is():
                return self._atom("=", term(node.this), term(node.expression))
            case exp.Like() | exp.ILike():
                name = (
                    "like"
                    if isinstance(node, exp.Like) and self._dialect not in ("sqlite", "mysql")
                    else "ilike"
                )
                return self._atom(name, term(node.this), term(node.expression))
            case exp.RegexpLike() | exp.RegexpILike() | exp.RegexpFullMatch():
                return self._atom("regexp", term(node.this), term(node.expression))
            case _ if type(node) in _OPERATORS:
                left, right = term(node.this), node.expression
                if isinstance(right, exp.Any | exp.All):
                    right = right.this.unnest() if not isinstance(right.this, QUERIES) else right.this
                    if array := right if isinstance(right, exp.Array) else right.find(exp.Array):
                        return self._among(_OPERATORS[type(node)], left, array.expressions, place)
                return self._atom(_OPERATORS[type(node)], left, term(right))
            case exp.Predicate() | exp.Connector():
                return self._atom("?", *map(term, node.iter_expressions()))
        return self._atom("<>", term(node), Const(0))

    def _membership(self, node: exp.In, place: _Place) -> Condition:
        if query := node.args.get("query"):
            instance = self._subquery(query, place)
            values = node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]
            pairs = zip(values, instance.outputs, strict=False)
            equal = [self._atom("=", self._term(value, place), output) for value, output in pairs]
            return Exists(AllOf((*_conjuncts(instance.condition), *equal)))
        return self._among("=", self._term(node.this, place), node.expressions, place)

    def _among(self, operator: str, value: Term, items: list[exp.Expr], place: _Place) -> Condition:
        if len(items) > _MAX_LIST_ITEMS:
            items = items[: _MAX_LIST_ITEMS // 2] + items[-_MAX_LIST_ITEMS // 2 :]
        return AnyOf(tuple(self._atom(operator, value, self._term(item, place)) for item in items))

    def _atom(self, name: str, *args: Term) -> Condition:
        atom = Call(name, args)
        names = {part.name for part in parts_of(atom) if type(part) is Call}
        numbers = [arg.value for arg in args if type(arg) is Const and type(arg.value) in (int, float)]
        if names & {"count", "sum"}:
            self.pattern.counts += [int(number) for number in numbers if "count" in names or "?" in names]
            sums = [arg.args[0] for arg in args if type(arg) is Call and arg.name == "sum" and arg.args]
            self.pattern.totals += [(term, number) for term in sums for number in numbers if cells_of(term)]
        if "count" in names or not cells_of(atom) or len(self.pattern.atoms) >= _MAX_ATOMS:
            return TRUE
        self.pattern.atoms.append(atom)
        return Atom(len(self.pattern.atoms) - 1)


def _conjuncts(condition: Condition) -> list[Condition]:
    return list(condition.parts) if type(condition) is AllOf else [condition]


def literal_value(text: str) -> int | float | None:
    try:
        number = int(text) if text.isdigit() else float(text)
    except ValueError:
        return None
    return number if abs(number) < 1e300 else None
