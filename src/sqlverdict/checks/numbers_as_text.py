"""Numbers that are stored as text, and so sort '9' after '40'."""

from collections.abc import Iterator
from itertools import pairwise

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.aggregates import sort_keys
from sqlverdict.checks.support.columns import bare, number_value, origin
from sqlverdict.checks.support.conditions import comparisons
from sqlverdict.checks.support.data import sample
from sqlverdict.checks.support.probes import effect_of
from sqlverdict.checks.support.question import numeric_value
from sqlverdict.compare.display import show_cell
from sqlverdict.facts.observed import NUMERAL
from sqlverdict.schema import Kind

NAME = "numbers_as_text"


def numbers_as_text(context: Context) -> Iterator[Flag]:
    if not context.can_probe:
        return
    seen = set()
    for node in _ordered_values(context):
        column = origin(context, node) if isinstance(node, exp.Column) else None
        values = sample(context, column) if column and column.column.kind is Kind.TEXT else None
        if column is None or values is None or column in seen or not values.mostly(NUMERAL):
            continue
        numerals = sorted(filter(NUMERAL.fullmatch, values.texts))
        pair = next(((a, b) for a, b in pairwise(numerals) if float(a) > float(b)), None)
        if pair is None and not _is_against_a_number(node):
            continue
        number = "DOUBLE PRECISION" if context.dialect == "postgres" else "DOUBLE"
        suggestion = context.replacing(
            node, f"CAST({context.text(node)} AS {number})", NAME, "order it as a number"
        )
        effect = effect_of(context, suggestion)
        if pair is None and not (effect and effect.is_change):
            continue
        seen.add(column)
        # Among other text, or with leading zeros, the digits may be codes.
        are_numbers = len(numerals) == len(values.texts) and not any(
            t[0] == "0" and t[1:2].isdigit() for t in numerals
        )
        is_wrong = are_numbers and (
            effect is None or (effect.is_change and not _is_only_retyped(context, effect.rows))
        )
        yield Flag(
            NAME,
            Severity.ERROR if is_wrong else Severity.WARN,
            f"{column} holds numbers as text, so it is ordered digit by digit.",
            {"column": str(column)},
            location=context.locate(node),
            evidence=f"{show_cell(pair[0])} sorts before {show_cell(pair[1])}"
            if pair
            else effect and effect.evidence,
            suggestion=suggestion,
        )


def _ordered_values(context: Context) -> Iterator[exp.Expr]:
    for scope in context.selects:
        yield from (bare(item.this) for item, _ in sort_keys(context, scope))
    yield from (bare(extreme.this) for extreme in context.nodes(exp.Min, exp.Max))
    for _, subject, operator, value in comparisons(context):
        if operator not in ("=", "<>") and numeric_value(context, value) is not None:
            yield subject


def _is_against_a_number(node: exp.Expr) -> bool:
    test = node.parent
    return isinstance(test, exp.Predicate) and any(
        number_value(side) is not None for side in test.iter_expressions()
    )


def _is_only_retyped(context: Context, rows: list[tuple[object, ...]]) -> bool:
    """MAX of the cast column gives 40.0 where MAX of the text gave '40'."""

    def numeric(found: list[tuple[object, ...]]) -> list[list[object]]:
        return [
            [float(c) if isinstance(c, str) and NUMERAL.fullmatch(c) else c for c in row] for row in found
        ]

    return context.result is not None and numeric(context.result.rows) == numeric(rows)
