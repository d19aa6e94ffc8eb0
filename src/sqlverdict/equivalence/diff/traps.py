"""Constructs that look the same in both queries, and behave differently.

Each function below says how one node behaves, or None if it is not its construct or the types make the
question moot. A dialect that a table leaves out is never mentioned.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.equivalence.diff.keys import Value
from sqlverdict.equivalence.diff.operands import Operands
from sqlverdict.equivalence.diff.outline import Outline
from sqlverdict.equivalence.diff.report import Difference, DifferenceKind, DifferenceSeverity
from sqlverdict.schema import Kind
from sqlverdict.sql.dialects import IGNORES_TEXT_CASE


def _habits(*rows: tuple[str, str]) -> dict[str, str]:
    return {dialect: habit for habit, dialects in rows for dialect in dialects.split()}


_DROPS, _KEEPS = "drops the fraction", "keeps the fraction"
_IGNORES_CASE, _HEEDS_CASE = "ignores case", "is case-sensitive"
_DIVISION = _habits(
    (_DROPS, "sqlite postgres redshift tsql fabric presto trino athena teradata"),
    (_KEEPS, "duckdb mysql snowflake bigquery oracle spark databricks hive clickhouse"),
)
_AVERAGE = dict.fromkeys(_DIVISION, _KEEPS) | _habits((_DROPS, "tsql fabric redshift"))
_CAST_TO_INTEGER = _habits(
    (_DROPS, "sqlite tsql fabric spark databricks hive clickhouse teradata"),
    ("rounds", "postgres duckdb snowflake bigquery mysql oracle presto trino athena"),
)
_CONCAT = _habits(
    ("skips a NULL", "sqlite duckdb postgres tsql fabric oracle"),
    ("is NULL if an argument is", "mysql snowflake bigquery redshift spark databricks hive presto trino"),
)
_PIPES = dict.fromkeys(_DIVISION, "is NULL if an operand is") | _habits(("skips a NULL", "oracle"))
_GREATEST = _habits(
    ("skips a NULL", "duckdb postgres redshift tsql spark databricks"),
    ("is NULL if an argument is", "mysql oracle snowflake bigquery presto trino"),
)
_TEXT_ORDERINGS = (exp.Ordered, exp.Min, exp.Max)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.In, exp.Between)


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.dialect = outline, outline.resolved.query.dialect
        self._operands = Operands(outline.resolved)

    def division(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Div | exp.IntDiv) or not self._may_be_integers(
            node.this, node.expression
        ):
            return None
        return _DROPS if isinstance(node, exp.IntDiv) else _DIVISION.get(self.dialect)

    def average(self, node: exp.Expr) -> str | None:
        is_trap = isinstance(node, exp.Avg) and self._may_be_integers(node.this)
        return _AVERAGE.get(self.dialect) if is_trap else None

    def cast_to_integer(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Cast) or self._operands.kind(node) is not Kind.INTEGER:
            return None
        is_whole = isinstance(node.this, exp.Floor | exp.Ceil) or (
            isinstance(node.this, exp.Round) and not node.this.args.get("decimals")
        )
        may_be_fraction = not is_whole and self._operands.kind(node.this) in (None, Kind.DECIMAL, Kind.FLOAT)
        return _CAST_TO_INTEGER.get(self.dialect) if may_be_fraction else None

    def null_order(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Ordered) or not self._operands.may_be_null(
            self.outline.keys.meaning(node)
        ):
            return None
        return f"puts NULL {'first' if node.args.get('nulls_first') else 'last'}"

    def like(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Like | exp.ILike) or _has_no_letters(node.expression):
            return None
        if isinstance(node, exp.ILike) or isinstance(node.this, exp.Lower | exp.Upper):
            return _IGNORES_CASE
        return _IGNORES_CASE if self.dialect == "sqlite" else self._case_habit(node.this)

    def text_comparison(self, node: exp.Expr) -> str | None:
        values: list[Value]
        if isinstance(node, _COMPARISONS):
            values = list(node.iter_expressions())
            literals = [value for value in values if isinstance(value, exp.Literal)]
            if literals and all(map(_has_no_letters, literals)):
                return None
        elif isinstance(node, _TEXT_ORDERINGS):
            values = [self.outline.keys.meaning(node) if isinstance(node, exp.Ordered) else node.this]
        elif isinstance(node, exp.Group):
            values = list(map(self.outline.keys.meaning, node.expressions))
        elif isinstance(node, exp.Distinct):
            values = node.expressions or (node.parent.expressions if node.parent else [])
        else:
            return None
        kinds = list(map(self._operands.kind, values))
        if isinstance(node, _COMPARISONS) and not {None, Kind.TEXT}.issuperset(kinds):
            return None
        origins = list(map(self._operands.origin, values))
        varying = [
            value
            for value, kind, origin in zip(values, kinds, origins, strict=True)
            if not isinstance(origin, exp.Literal | exp.National | exp.Lower | exp.Upper)
            and (
                kind is Kind.TEXT or (kind is None and isinstance(node, _COMPARISONS) and Kind.TEXT in kinds)
            )
        ]
        return self._case_habit(varying[0]) if varying else None

    def concatenation(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Concat | exp.DPipe) or not self._has_null_operand(node):
            return None
        return (_CONCAT if isinstance(node, exp.Concat) else _PIPES).get(self.dialect)

    def extremes(self, node: exp.Expr) -> str | None:
        is_trap = isinstance(node, exp.Greatest | exp.Least) and self._has_null_operand(node)
        return _GREATEST.get(self.dialect) if is_trap else None

    def empty_text(self, node: exp.Expr) -> str | None:
        if not (isinstance(node, exp.Literal) and node.is_string and not node.name):
            return None
        return "is NULL" if self.dialect == "oracle" else "is an empty text"

    def length(self, node: exp.Expr) -> str | None:
        if not isinstance(node, exp.Length) or isinstance(node.this, exp.Trim):
            return None
        return f"{'leaves out' if self.dialect in ('tsql', 'fabric') else 'counts'} trailing spaces"

    def _may_be_integers(self, *values: Value) -> bool:
        return all(self._operands.kind(value) in (None, Kind.INTEGER) for value in values)

    def _has_null_operand(self, node: exp.Expr) -> bool:
        return any(map(self._operands.may_be_null, node.iter_expressions()))

    def _case_habit(self, value: Value) -> str | None:
        column = self._operands.declared(value)
        if isinstance(value, exp.Collate) or (column and (column.collation or column.enum)):
            return None
        return _IGNORES_CASE if self.dialect in IGNORES_TEXT_CASE else _HEEDS_CASE


class _Trap(NamedTuple):
    title: str
    nodes: tuple[type[exp.Expr], ...]
    behaviour: Callable[[_Reader, exp.Expr], str | None]
    kind: DifferenceKind = DifferenceKind.PROJECTION
    """Within one dialect, where the queries spell the difference out."""


_TRAPS = (
    _Trap("integer division", (exp.Div, exp.IntDiv), _Reader.division),
    _Trap("average of integers", (exp.Avg,), _Reader.average),
    _Trap("cast to integer", (exp.Cast,), _Reader.cast_to_integer),
    _Trap("NULL order", (exp.Ordered,), _Reader.null_order, DifferenceKind.ORDER),
    _Trap("string case", (exp.Like, exp.ILike), _Reader.like, DifferenceKind.FILTER),
    _Trap("string case", (*_COMPARISONS, *_TEXT_ORDERINGS, exp.Group, exp.Distinct), _Reader.text_comparison),
    _Trap("NULL in text", (exp.Concat, exp.DPipe), _Reader.concatenation),
    _Trap("NULL among arguments", (exp.Greatest, exp.Least), _Reader.extremes),
    _Trap("empty text", (exp.Literal,), _Reader.empty_text),
    _Trap("text length", (exp.Length,), _Reader.length),
)
_SPELLED_OUT = (_TRAPS[0], _TRAPS[3], _TRAPS[4])


def traps(old: Outline, new: Outline) -> list[Difference]:
    readers = _Reader(old), _Reader(new)
    is_one_dialect = readers[0].dialect == readers[1].dialect
    wanted = _SPELLED_OUT if is_one_dialect else _TRAPS
    before, after = (_uses(reader, wanted) for reader in readers)
    found = []
    for use, was in before.items():
        now = after.get(use, {})
        lost, gained = was.keys() - now.keys(), now.keys() - was.keys()
        if now and (lost or gained):
            trap, old_way, new_way = use[0], min(lost or was), min(gained or now)
            old_text, new_text = _shown(old, was[old_way]), _shown(new, now[new_way])
            places = ("the old query", "the new") if is_one_dialect else [each.dialect for each in readers]
            subject = "" if new_text == old_text else f"{new_text} "
            message = (
                f"{trap.title}: {old_text} {old_way} in {places[0]}, but {subject}{new_way} in {places[1]}"
            )
            kind = trap.kind if is_one_dialect else DifferenceKind.DIALECT
            found.append(
                Difference(kind, DifferenceSeverity.MAJOR, message, {"old": old_text, "new": new_text})
            )
    return found


def _uses(reader: _Reader, wanted: tuple[_Trap, ...]) -> dict[tuple[_Trap, int], dict[str, exp.Expr]]:
    """For each trap and expression, the ways in which it behaves, each with a node that does."""
    uses: dict[tuple[_Trap, int], dict[str, exp.Expr]] = {}
    for trap, node in _nodes(reader.outline, wanted):
        if (way := trap.behaviour(reader, node)) is not None:
            uses.setdefault((trap, reader.outline.keys.of(node)), {}).setdefault(way, node)
    return uses


def _nodes(outline: Outline, wanted: tuple[_Trap, ...]) -> Iterator[tuple[_Trap, exp.Expr]]:
    tree = outline.resolved.query.tree
    assert tree is not None
    for node in tree.find_all(*(kind for trap in wanted for kind in trap.nodes), bfs=False):
        yield from ((trap, node) for trap in wanted if isinstance(node, trap.nodes))


def _shown(outline: Outline, node: exp.Expr) -> str:
    return "ORDER BY " * isinstance(node, exp.Ordered) + outline.text(node)


def _has_no_letters(value: Value) -> bool:
    return isinstance(value, exp.Literal) and value.name.lower() == value.name.upper()
