"""An aggregate over rows that a one-to-many join has repeated: fan-out, and the chasm trap."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.aggregates import (
    aggregates_of,
    argument,
    counts_rows,
    group_keys,
    is_aggregated,
)
from sqlverdict.checks.support.columns import Value, bare, branches, columns_in, source_name
from sqlverdict.checks.support.grain import fixed_by
from sqlverdict.checks.support.measures import is_dated_rate, is_shared_out, is_unit_rate, is_whole_amount
from sqlverdict.checks.support.probes import Draft
from sqlverdict.checks.support.question import asked, asks_how_many, is_averaged_over
from sqlverdict.checks.support.repeats import (
    Repetition,
    Sighting,
    find_repetition,
    identity_in,
    repetition_of,
    sight,
    tally,
)
from sqlverdict.compare.display import show_cell
from sqlverdict.facts.unenforced import WarehouseProfile
from sqlverdict.names.scopes import Scope

NAME = "join_fan_out"

_SENSITIVE = (
    exp.Sum,
    exp.Avg,
    exp.Count,
    exp.Stddev,
    exp.StddevPop,
    exp.StddevSamp,
    exp.Variance,
    exp.Median,
)
# Over one row for each repeated row, with its value as v and how often it comes as n.
_WITH_AND_WITHOUT_REPEATS: dict[type[exp.Expr], tuple[str, str]] = {
    exp.Sum: ("SUM(v * n)", "SUM(v)"),
    exp.Count: ("SUM(n)", "COUNT(*)"),
    exp.Avg: ("SUM(v * n) * 1.0 / SUM(n)", "AVG(v)"),
}


class _Measured(NamedTuple):
    is_wrong: bool | None
    """None if the data did not settle it."""
    evidence: str | None = None


def join_fan_out(context: Context) -> Iterator[Flag]:
    for scope in context.selects:
        if len(scope.sources) < 2 and not any(source.scope for source in scope.sources):
            continue
        for aggregate, keys in _aggregates_and_keys(context, scope):
            if isinstance(aggregate, _SENSITIVE):
                values = _values(context, aggregate)
                flags = (_check(context, scope, aggregate, value, keys) for value in values)
                yield from islice(filter(None, flags), 1)


def _aggregates_and_keys(context: Context, scope: Scope) -> Iterator[tuple[exp.Expr, list[Value]]]:
    """Each aggregate over the joined rows, with what divides them: GROUP BY, or its own PARTITION BY."""
    if is_aggregated(context, scope):
        keys = group_keys(context, scope) or []
        yield from ((aggregate, keys) for aggregate in aggregates_of(context, scope))
        return
    named = {each.name.lower(): each for each in scope.node.args.get("windows") or ()}
    for window in context.nodes(exp.Window):
        function = window.this.this if isinstance(window.this, exp.Filter) else window.this
        # A count over a window is the usual way to learn how many rows the join has.
        if context.scope_of(window) is scope and not isinstance(function, exp.Count):
            yield function, list(named.get(window.alias.lower(), window).args.get("partition_by") or ())


def _values(context: Context, aggregate: exp.Expr) -> Iterator[exp.Expr]:
    """The argument, and the whole amounts in it: SUM(total - paid) takes the total once a payment."""
    if (value := argument(aggregate)) is None:
        return
    yield value
    if isinstance(aggregate, exp.Sum) and isinstance(value, exp.Add | exp.Sub | exp.Mul | exp.Div):
        terms = [bare(term) for term in value.iter_expressions()]
        # Any other factor may be a share, which spreads the amount over the children.
        if isinstance(value, exp.Add | exp.Sub) or any(is_dated_rate(context, term) for term in terms):
            yield from (term for term in terms if is_whole_amount(context, term))


def _check(
    context: Context, scope: Scope, aggregate: exp.Expr, value: exp.Expr, keys: list[Value]
) -> Flag | None:
    is_count = isinstance(aggregate, exp.Count)
    if is_count and isinstance(aggregate.this, exp.Distinct):
        return None
    if counts_rows(aggregate):
        repetition = _repetition_of_the_counted(context, scope, keys)
    elif is_count or _is_a_measure(context, value):
        around = aggregate.parent
        values: list[Value] = [value, around.expression] if isinstance(around, exp.Filter) else [value]
        repetition = find_repetition(context, scope, values, keys)
    else:
        return None  # SUM(CASE WHEN ... THEN 1 END) counts the joined rows, and says so
    if repetition is None or (is_count and not _counts_the_repeated(context, scope, repetition, keys)):
        return None
    is_of_one_row = bool(keys) and repetition.repeated in fixed_by(context, scope, values=keys).sources
    if is_of_one_row and not isinstance(aggregate, exp.Sum):
        return None  # the mean of copies of a value is that value
    measured = _measure(context, scope, aggregate, value, repetition, keys)
    if not measured.is_wrong and not repetition.is_declared:
        return None
    # Without data, a filter may leave one child each, and the question's noun is thin evidence.
    is_by_the_noun = (
        is_count and bool(asked(context)) and not _is_counted_in_a_chasm(context, scope, repetition)
    )
    is_doubtful = measured.is_wrong is None and (repetition.is_filtered or is_by_the_noun)
    is_weighted = isinstance(aggregate, exp.Avg) and is_averaged_over(context, repetition.cause)
    may_be_meant = is_doubtful or is_weighted or is_unit_rate(context, value) or is_shared_out(context, value)
    repeated, cause = source_name(repetition.repeated), source_name(repetition.cause)
    if isinstance(aggregate.this, exp.Distinct):
        message = f"DISTINCT does not undo the join to {cause}: it merges equal values of {repeated} too."
    else:
        message = (
            f"{context.text(aggregate)} takes a row of {repeated} once for each matching row of {cause}."
        )
    profile, table = context.profile, repetition.cause.table
    if isinstance(profile, WarehouseProfile) and table and (key := profile.repeated_key(table)):
        message += f" A declared key that this data breaks: {key}."
    cure = (
        "Count its distinct keys." if is_count else f"Aggregate before the join, or test {cause} with EXISTS."
    )
    return Flag(
        NAME,
        Severity.WARN if may_be_meant or measured.is_wrong is False else Severity.ERROR,
        f"{message} {cure}",
        {"repeated": repeated, "by": cause},
        location=context.locate(aggregate),
        evidence=measured.evidence,
    )


def _is_a_measure(context: Context, value: exp.Expr) -> bool:
    while isinstance(value, exp.Cast):
        value = bare(value.this)
    if isinstance(value, exp.Predicate | exp.Connector | exp.Not):
        return False
    return any(columns_in(context, each) for each in branches(value) or [value])


def _repetition_of_the_counted(context: Context, scope: Scope, keys: list[Value]) -> Repetition | None:
    counted = [source for source in scope.sources if asks_how_many(context, source_name(source))]
    if len(counted) != 1 or not (fixed := fixed_by(context, scope, counted, keys)).free:
        return None
    return repetition_of(context, fixed, counted, [])


def _is_chasm(context: Context, repetition: Repetition) -> bool:
    fixed = repetition.fixed
    return repetition.repeated not in fixed_by(context, fixed.scope, fixed.free).sources


def _is_counted_in_a_chasm(context: Context, scope: Scope, repetition: Repetition) -> bool:
    """Two children of one parent, each with an aggregate of its own."""
    return _is_chasm(context, repetition) and len(aggregates_of(context, scope)) > 1


def _counts_the_repeated(context: Context, scope: Scope, repetition: Repetition, keys: list[Value]) -> bool:
    """COUNT(parent.id) is also a common way to count the parent's children."""
    repeated = repetition.repeated
    grouped = {column.source for key in keys for column in columns_in(context, key) or ()}
    if repeated in fixed_by(context, scope, values=keys).sources:
        return False
    if asked(context):
        is_asked_for = asks_how_many(context, source_name(repeated))
        return is_asked_for or _is_counted_in_a_chasm(context, scope, repetition)
    return _is_chasm(context, repetition) or repeated not in grouped


def _measure(
    context: Context,
    scope: Scope,
    aggregate: exp.Expr,
    value: exp.Expr,
    repetition: Repetition,
    keys: list[Value],
) -> _Measured:
    draft = Draft.of(context, scope)
    identity = identity_in(draft, repetition) if draft else None
    if draft is None or identity is None:
        return _Measured(None)
    is_numeric = not isinstance(aggregate, exp.Count)
    rows = tally(draft, identity, keys, *[exp.alias_(exp.Max(this=draft.copy(value)), "v")] * is_numeric)
    if not counts_rows(aggregate):
        rows = rows.where(exp.Not(this=exp.Is(this=exp.paren(draft.copy(value)), expression=exp.null())))
    if isinstance(aggregate.parent, exp.Filter):
        rows = rows.where(draft.copy(aggregate.parent.expression.this))
    if isinstance(aggregate.this, exp.Distinct):
        return _merged_values(draft, rows, repetition, is_grouped=bool(keys))
    sighting = sight(draft, repetition, rows, len(identity))
    if not isinstance(sighting, Sighting):
        return _Measured(sighting, None if sighting is None else "no row is repeated today")
    totals = _WITH_AND_WITHOUT_REPEATS.get(type(aggregate))
    found = draft.run(exp.select(*totals).from_(rows.subquery("r"))) if totals and draft.is_whole else None
    if not found:
        return _Measured(True, str(sighting))
    got, right = (show_cell(round(cell, 4) if isinstance(cell, float) else cell) for cell in found[0])
    if got == right and not keys:
        return _Measured(False, f"{sighting}, but that makes no difference today")
    overall = "over all groups " if keys else ""
    if value is not argument(aggregate):
        overall += f"for {context.text(value)} "
    return _Measured(
        True, str(sighting) if got == right else f"{sighting}, so {overall}{got} should be {right}"
    )


def _merged_values(draft: Draft, rows: exp.Select, repetition: Repetition, *, is_grouped: bool) -> _Measured:
    probe = exp.select("SUM(DISTINCT v)", "SUM(v)").from_(rows.subquery("r"))
    found = draft.run(probe) if draft.is_whole and not is_grouped else None
    if not found:
        return _Measured(None)
    if found[0][0] == found[0][1]:
        return _Measured(False, "no two of its rows have the same value today")
    got, right = map(show_cell, found[0])
    return _Measured(
        True, f"rows of {source_name(repetition.repeated)} share a value, so a sum of {got} should be {right}"
    )
