"""Stock each column's pool with the values at which the queries' conditions turn."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sqlverdict.equivalence.search.functions import is_moment
from sqlverdict.equivalence.search.layout import Layout
from sqlverdict.equivalence.search.pattern import Pattern
from sqlverdict.equivalence.search.solve import aimed_values, inverted
from sqlverdict.equivalence.search.terms import COMPARISONS, Call, Cell, Const, Term, cells_of, parts_of
from sqlverdict.schema import Kind, Table

_ORDINARY_VALUES = 4
_READ_DATES = frozenset({"date", "datetime", "julianday", "strftime", "part", "trunc", "shift", "time"})
_READ_NUMBERS = frozenset({"+", "-", "*", "/", "%", "sum", "abs", "round", "integer", "number"})
_RESHAPE_TEXT = frozenset({"lower", "upper", "trim", "length", "substr", "instr", "replace"})


def usage_of(pattern: Pattern) -> Iterator[tuple[tuple[Table, int], Kind]]:
    """The columns that the query treats as dates or numbers, whatever their declared type."""
    for call in _calls(pattern):
        constants = [arg.value for arg in call.args if type(arg) is Const] if call.name in COMPARISONS else []
        moments = [value for value in constants if is_moment(value)]
        if call.name in _READ_DATES or moments:
            has_time = call.name in ("time", "datetime") or any(len(moment) > 10 for moment in moments)
            kind = Kind.TIMESTAMP if has_time else Kind.DATE
        elif call.name in _READ_NUMBERS or any(type(value) in (int, float) for value in constants):
            kind = Kind.INTEGER
        else:
            continue
        yield from (((pattern.slots[arg.slot], arg.column), kind) for arg in call.args if type(arg) is Cell)


def literals_of(pattern: Pattern) -> set[Any]:
    return {part.value for atom in pattern.atoms for part in parts_of(atom) if type(part) is Const}


def offer_ordinary_values(layout: Layout) -> None:
    for table in layout.tables:
        for domain in table.domains.values():
            for n in range(_ORDINARY_VALUES):
                domain.offer(domain.fresh(n))


def offer_other_spellings(layout: Layout, *, everywhere: bool) -> None:
    """Letter case matters where a column has a collation, or where two engines disagree on it."""
    for table in layout.tables:
        for domain in table.domains.values():
            if everywhere or domain.column.collation:
                for text in [value for value in domain.usual if isinstance(value, str)][-8:]:
                    domain.offer(text.swapcase())


def offer_values(pattern: Pattern, layout: Layout) -> None:
    domains = {
        Cell(slot, position): domain
        for slot, table in enumerate(pattern.slots)
        for position, domain in layout[table].domains.items()
    }
    ordinary = {cell: domain.fresh(0) for cell, domain in domains.items()}

    def offer(term: Term, values_for: Any) -> None:
        cells = cells_of(term)
        for cell in cells if all(cell in domains for cell in cells) else ():
            for value in values_for(cell):
                domains[cell].offer(value)

    for atom in pattern.atoms:
        if type(atom) is Call and any(type(arg) is not Cell for arg in atom.args):
            offer(atom, lambda cell, atom=atom: aimed_values(atom, cell, ordinary))
    for term, total in pattern.totals:
        for share in (total / 2, total / 4):
            offer(term, lambda cell, term=term, share=share: inverted(term, share, cell, ordinary))
    for call in _calls(pattern):
        if call.name in ("number", "integer"):  # these sort one way as text and the other as numbers
            offer(call, lambda cell: (9, 10) if domains[cell].storage is Kind.TEXT else ())
        for place, arg in enumerate(call.args):
            if type(arg) is Cell and arg in domains:
                for value in _awkward_arguments(call, place, ordinary[arg]):
                    if domains[arg].look.is_number or isinstance(value, str):
                        domains[arg].offer(value)


def _awkward_arguments(call: Call, place: int, ordinary: Any) -> list[Any]:
    """Values on which this function differs from its near neighbours, or from no function."""
    constants = [arg.value for arg in call.args if type(arg) is Const]
    if call.name in _RESHAPE_TEXT and isinstance(ordinary, str) and not is_moment(ordinary):
        inserted = [f"{ordinary[:2]}{text}{ordinary[2:]}" for text in constants if isinstance(text, str)]
        return [ordinary.swapcase(), f" {ordinary} ", f"{ordinary} {ordinary} {ordinary}", *inserted]
    if call.name in ("abs", "round", "floor", "ceil", "integer", "%"):
        return [-3, -2.5, 2.5, 1.03125, 7.765625]
    if call.name in ("/", "sum", "count", "coalesce"):
        return [0] * (call.name != "/" or place == 1) + constants * (call.name == "coalesce")
    return constants if call.name == "?" else []


def _calls(pattern: Pattern) -> Iterator[Call]:
    return (
        part for term in (*pattern.atoms, *pattern.computed) for part in parts_of(term) if type(part) is Call
    )
