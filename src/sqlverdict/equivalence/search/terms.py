"""A small model of SQL expressions, used only to aim the generator. The engine does the judging.

So evaluation may be approximate, and gives up with UnknownValueError on what it does not model.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from sqlverdict.equivalence.search.functions import FUNCTIONS, UnknownValueError, as_number, as_truth


class Cell(NamedTuple):
    """A column of the row that one table reference stands on."""

    slot: int
    column: int


class Const(NamedTuple):
    value: Any


class Call(NamedTuple):
    name: str
    args: tuple[Term, ...]


Term = Cell | Const | Call
Values = Mapping[Cell, Any]

COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(term: Term, values: Values) -> Any:
    if type(term) is Cell:
        return values[term]
    if type(term) is Const:
        return term.value
    assert type(term) is Call
    args = [evaluate(arg, values) for arg in term.args]
    if term.name == "coalesce":
        return next((arg for arg in args if arg is not None), None)
    if term.name == "is null":
        return args[0] is None
    function = FUNCTIONS.get(term.name) or _PREDICATES.get(term.name)
    if function is None:
        raise UnknownValueError
    if None in args:
        return None
    try:
        return function(*args)
    except (ArithmeticError, ValueError, TypeError, IndexError, KeyError, re.error):
        raise UnknownValueError from None


def truth(term: Term, values: Values) -> bool | None:
    """As WHERE sees it, where NULL is not true. None if it cannot be worked out."""
    try:
        return bool(evaluate(term, values))
    except UnknownValueError:
        return None


def cells_of(term: Term) -> list[Cell]:
    return list(dict.fromkeys(part for part in parts_of(term) if type(part) is Cell))


def parts_of(term: Term) -> Iterator[Term]:
    yield term
    if type(term) is Call:
        for arg in term.args:
            yield from parts_of(arg)


@lru_cache(maxsize=1024)
def _like_pattern(pattern: str, ignore_case: bool) -> re.Pattern[str]:
    # An atomic group for each run between percent signs keeps matching linear.
    first, *rest = (re.escape(run).replace("_", ".") for run in pattern.split("%"))
    middle = "".join(f"(?>.*?{run})" for run in rest[:-1])
    return re.compile(
        first + middle + (f".*{rest[-1]}" if rest else ""), re.DOTALL | (re.IGNORECASE * ignore_case)
    )


def _comparing(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def across_types(left: Any, right: Any) -> bool:
        if isinstance(left, str) is isinstance(right, str):
            return compare(left, right)
        if bool in (type(left), type(right)):
            return compare(as_truth(left), as_truth(right))
        return compare(as_number(left), as_number(right))

    return across_types


_PREDICATES: dict[str, Callable[..., Any]] = {
    **{name: _comparing(compare) for name, compare in COMPARISONS.items()},
    "like": lambda text, pattern: bool(_like_pattern(str(pattern), False).fullmatch(str(text))),
    "ilike": lambda text, pattern: bool(_like_pattern(str(pattern), True).fullmatch(str(text))),
}
