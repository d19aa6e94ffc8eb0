"""Map sqlglot's function nodes onto the few functions that the search models."""

from __future__ import annotations

from collections.abc import Callable

from sqlglot import exp

from sqlverdict.equivalence.search.functions import PART_FORMATS, UnknownValueError, is_moment
from sqlverdict.equivalence.search.terms import Call, Cell, Const, Term, evaluate

Read = Callable[[exp.Expr], Term]

# For each node: the modelled function, and which arguments it takes.
_PLAIN: dict[type[exp.Expr], tuple[str, ...]] = {
    exp.Mul: ("*", "this", "expression"),
    exp.Div: ("/", "this", "expression"),
    exp.IntDiv: ("/", "this", "expression"),
    exp.SafeDivide: ("/", "this", "expression"),
    exp.Mod: ("%", "this", "expression"),
    exp.DPipe: ("||", "this", "expression"),
    exp.Concat: ("||", "expressions"),
    exp.Abs: ("abs", "this"),
    exp.Round: ("round", "this", "decimals"),
    exp.Floor: ("floor", "this"),
    exp.Ceil: ("ceil", "this"),
    exp.Lower: ("lower", "this"),
    exp.Upper: ("upper", "this"),
    exp.Trim: ("trim", "this"),
    exp.Length: ("length", "this"),
    exp.Substring: ("substr", "this", "start", "length"),
    exp.StrPosition: ("instr", "this", "substr"),
    exp.Replace: ("replace", "this", "expression", "replacement"),
    exp.Coalesce: ("coalesce", "this", "expressions"),
    exp.TimeToStr: ("strftime", "this", "format"),
    exp.Date: ("date", "this"),
    exp.TsOrDsToDate: ("date", "this"),
    exp.AtTimeZone: ("zone", "this", "zone"),
    exp.RegexpReplace: ("regexp", "this", "expression"),
    exp.RegexpExtract: ("regexp", "this", "expression"),
    exp.Sum: ("sum", "this"),
    exp.Count: ("count", "this"),
}
# With one row in a group, these aggregates give their argument too.
_SAME_AS_ARGUMENT = (
    exp.Paren,
    exp.Alias,
    exp.Collate,
    exp.Nullif,
    exp.TsOrDsToTimestamp,
    exp.Min,
    exp.Max,
    exp.Avg,
)
_PARTS: dict[type[exp.Expr], str] = {
    exp.Year: "year",
    exp.Quarter: "quarter",
    exp.Month: "month",
    exp.Day: "day",
    exp.Hour: "hour",
    exp.DayOfWeek: "dow",
}
_NAMED = {"julianday": "julianday", "date": "date", "datetime": "datetime", "time": "time", "total": "sum"}
_DATE_RESULTS = frozenset({"date", "datetime", "shift", "trunc", "zone"})
_DAYS = {
    "day": 1,
    "week": 7,
    "month": 30,
    "year": 365,
    "hour": 1 / 24,
    "minute": 1 / 1440,
    "second": 1 / 86400,
}


def read_call(node: exp.Expr, read: Read, is_date: Callable[[Cell], bool]) -> Term:
    """A call that is not modelled keeps its arguments, under a name that cannot be evaluated."""
    term = _modelled(node, read, is_date) or Call("?", tuple(map(read, node.iter_expressions())))
    return folded(term.name, *term.args) if type(term) is Call and term.name != "sum" else term


def _modelled(node: exp.Expr, read: Read, is_date: Callable[[Cell], bool]) -> Term | None:
    kind = type(node)
    if isinstance(node, _SAME_AS_ARGUMENT) and not node.expressions:
        return read(node.this)
    if kind in _PLAIN:
        name, *keys = _PLAIN[kind]
        values = [node.args.get(key) for key in keys]
        arguments = [part for value in values for part in (value if isinstance(value, list) else [value])]
        return Call(name, tuple(read(part) for part in arguments if isinstance(part, exp.Expr)))
    if kind in _PARTS:
        return Call("part", (read(node.this), Const(_PARTS[kind])))
    match node:
        case exp.Add() | exp.Sub():
            return _sum(node, read, is_date)
        case exp.Neg():
            return Call("-", (Const(0), read(node.this)))
        case exp.Distinct() if len(node.expressions) == 1:
            return read(node.expressions[0])
        case exp.Cast():
            return _cast(node.to, read(node.this))
        case exp.Left():
            return Call("substr", (read(node.this), Const(1), read(node.expression)))
        case exp.Right():
            return Call("substr", (read(node.this), folded("-", Const(0), read(node.expression))))
        case exp.Extract() if node.name.lower() in (*PART_FORMATS, "quarter"):
            return Call("part", (read(node.expression), Const(node.name.lower())))
        case exp.DateTrunc() | exp.TimestampTrunc() | exp.DatetimeTrunc():
            return Call("trunc", (read(node.this), Const(node.text("unit").lower())))
        case exp.DateAdd() | exp.DateSub() | exp.TimestampAdd() | exp.TimestampSub():
            amount, unit = _interval(node.expression, read) or (
                read(node.expression),
                node.text("unit") or "day",
            )
            return _shift(
                read(node.this), amount, unit, back=isinstance(node, exp.DateSub | exp.TimestampSub)
            )
        case exp.DateDiff() | exp.TimestampDiff():
            days = Call("-", tuple(Call("julianday", (read(side),)) for side in (node.this, node.expression)))
            return Call("/", (days, Const(_DAYS.get(node.text("unit").lower(), 1))))
        case exp.Interval() if (interval := _interval(node, read)) is not None:
            return folded("*", interval[0], Const(_DAYS.get(interval[1].lower().removesuffix("s"), 1)))
        case exp.JSONExtract() | exp.JSONExtractScalar():
            path = node.expression
            keys = [part.name for part in path.find_all(exp.JSONPathKey)] or [path.name]
            inner = read(node.this)
            start = inner.args if type(inner) is Call and inner.name == "json" else (inner,)
            return Call("json", (*start, *map(Const, keys)))
        case exp.Anonymous():
            return _named(node.name.lower(), [read(part) for part in node.expressions])
    return None


def folded(name: str, *args: Term) -> Term:
    """The call, or its value if that is constant."""
    call = Call(name, args)
    try:
        return Const(evaluate(call, {})) if all(type(arg) is Const for arg in args) else call
    except UnknownValueError:
        return call


def _named(name: str, args: list[Term]) -> Term:
    if name in ("date_part", "datepart") and len(args) == 2 and type(args[0]) is Const:
        return Call("part", (args[1], Const(str(args[0].value).lower())))
    if name == "strftime" and len(args) > 1:
        return Call(name, (folded("datetime", *args[1:]), args[0]))
    return Call(_NAMED.get(name, "?"), tuple(args))


def _sum(node: exp.Add | exp.Sub, read: Read, is_date: Callable[[Cell], bool]) -> Term:
    def gives_a_date(term: Term) -> bool:
        if isinstance(term, Cell):
            return is_date(term)
        return is_moment(term.value) if isinstance(term, Const) else term.name in _DATE_RESULTS

    left, back = read(node.this), isinstance(node, exp.Sub)
    if interval := _interval(node.expression, read):
        return _shift(left, *interval, back=back)
    right = read(node.expression)
    if not gives_a_date(left):
        return Call("-" if back else "+", (left, right))
    if gives_a_date(right):
        return Call("-", (folded("julianday", left), folded("julianday", right)))
    return _shift(left, right, "day", back=back)


def _interval(node: exp.Expr, read: Read) -> tuple[Term, str] | None:
    if isinstance(node, exp.Cast) and node.to.is_type("interval") and len(parts := node.name.split()) == 2:
        return Const(parts[0]), parts[1]
    return (read(node.this), node.text("unit")) if isinstance(node, exp.Interval) and node.this else None


def _shift(moment: Term, amount: Term, unit: str, *, back: bool) -> Term:
    return Call("shift", (moment, folded("*", amount, Const(-1 if back else 1)), Const(unit)))


def _cast(to: exp.DataType, term: Term) -> Term:
    if to.is_type(*exp.DataType.INTEGER_TYPES):
        return Call("integer", (term,))
    if to.is_type(*exp.DataType.REAL_TYPES):
        return Call("number", (term,))
    if to.is_type(*exp.DataType.TEXT_TYPES):
        return Call("text", (term,))
    if to.is_type("boolean"):
        return Call("boolean", (term,))
    return Call("date", (term,)) if to.is_type("date") else term
