"""A period in the question that the SQL ignores, or gets wrong."""

import re
from collections.abc import Iterator
from datetime import date, time, timedelta

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.columns import definition, kind, name_words, parts, text_value
from sqlverdict.checks.support.conditions import OPERATORS, comparisons, is_filter
from sqlverdict.checks.support.dates import instant
from sqlverdict.checks.support.periods import Period, days_in, periods_in
from sqlverdict.checks.support.question import asked, has_opaque_names, literals, names_used
from sqlverdict.schema import Kind

NAME = "date_coverage"

_TIME_WORDS = frozenset(
    """date dt day week wk month mon quarter qtr year yr fy time timestamp ts at period season
    today yesterday ytd mtd qtd age""".split()
)
_CLOCK = (exp.CurrentDate, exp.CurrentTimestamp, exp.CurrentDatetime, exp.Interval)
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?!\d)|^(?:19|20)\d\d(?=\d\d$|\d{4}$)")
_YEAR_AND_MONTH = re.compile(r"(?:19|20)\d\d-?(0[1-9]|1[0-2])-?%?")
# These make the period something other than the very days that it names.
_RELATION = re.compile(
    r"\b(?:since|before|after|until|till|through|between|from|to|by|as of|prior|than|ago|fiscal|fy|half"
    r"|first|last|early|late|(?:end|start|begin|conclud)\w*|week|season|previous|compared?|growth|change|vs|versus"
    r"|or|and|not)\b"
)


def date_coverage(context: Context) -> Iterator[Flag]:
    question = asked(context)
    periods = [each for each in periods_in(question) if not _is_in_a_name(context, each)] if question else []
    if not periods:
        return
    details = {"period": periods[0].phrase}
    years = {int(year) for text in literals(context) for year in _YEAR.findall(text)}
    wanted = {period.start.year for period in periods if period.start}
    if not wanted & years and not _has_date_filter(context):
        severity = Severity.WARN if has_opaque_names(context) else Severity.ERROR
        yield Flag(NAME, severity, "Question specifies a time range but SQL has no date filter.", details)
    elif len(periods) == 1 and (flag := _wrong_period(context, question, periods[0], years)):
        yield flag


def _is_in_a_name(context: Context, period: Period) -> bool:
    """As in sales_2026, revenue_last_month or 'September meeting'."""
    words = set(re.findall(r"[a-z]+|\d+", period.phrase)) - {"in", "the", "for", "of", "during", "year"}
    in_text = {word for text in literals(context) for word in re.findall("[a-z]+", text.lower())}
    return bool(words) and words <= names_used(context) | (in_text if period.days is None else set())


def _has_date_filter(context: Context) -> bool:
    tests = context.nodes(*OPERATORS, exp.Between, exp.In, exp.Like, exp.ILike, exp.RegexpLike, exp.Glob)
    views = [view.query.tree for view in context.resolved.views.values()]
    if any(tree and tree.find(*_CLOCK) for tree in views):
        return True
    return any(_is_about_time(context, part) for test in tests for part in parts(test))


def _is_about_time(context: Context, node: exp.Expr) -> bool:
    if isinstance(node, (*_CLOCK, exp.Placeholder, exp.Parameter)):
        return isinstance(node, _CLOCK)
    if (text := text_value(context, node)) is not None:
        return text == "now" or bool(_YEAR.search(text))
    if not isinstance(node, exp.Column):
        return False
    if kind(context, node) in (Kind.DATE, Kind.TIMESTAMP) or _TIME_WORDS.intersection(name_words(node.name)):
        return True
    # Dates are often kept as numbers or text, or computed under an alias.
    computed = definition(context, node)
    is_computed = isinstance(computed, exp.Expr) and not isinstance(computed, exp.Column)
    return bool(re.search("date|year|month|time", node.name.lower())) or (
        is_computed and any(_is_about_time(context, part) for part in parts(computed))  # type: ignore[arg-type]
    )


def _wrong_period(context: Context, question: str, period: Period, years: set[int]) -> Flag | None:
    if period.days is not None:
        return _wrong_length(context, period)
    if period.start is None or period.end is None:
        return None
    is_exact = not _RELATION.search(question)
    covered = _days_covered(context) if is_exact else None
    if covered and covered[1:] != (period.start, period.end) and not _is_close(covered, period):
        node, start, end = covered
        span = f"from {start or 'the beginning'} {f'to {end - timedelta(days=1)}' if end else 'on'}"
        message = f"The question asks about {period.phrase!r}, but the SQL covers the days {span}."
        return Flag(NAME, Severity.ERROR, message, {"period": period.phrase}, location=context.locate(node))
    if is_exact and not covered and years == {period.start.year} and _misses_the_month(context, period):
        message = f"The question asks about {period.phrase!r}, but the SQL does not pick those months."
        return Flag(NAME, Severity.ERROR, message, {"period": period.phrase})
    near = (
        {period.start.year} if is_exact and len(years) == 1 else {period.start.year + i for i in (-1, 0, 1)}
    )
    if years and not years & near and not (covered or re.search(r"\b(?:age|old|years)\b", question)):
        message = f"The question asks about {period.phrase!r}, but the SQL has {min(years)}."
        node = next((each for each in context.nodes(exp.Literal) if str(min(years)) in each.name), None)  # type: ignore[assignment]
        if node is not None and _is_about_time_test(context, node):
            return Flag(
                NAME, Severity.ERROR, message, {"period": period.phrase}, location=context.locate(node)
            )
    return None


def _misses_the_month(context: Context, period: Period) -> bool:
    """The SQL has the right year, and with it another month or none."""
    assert period.start and period.end
    texts, month = literals(context), period.start.month
    if (period.end - period.start).days > 100 or context.nodes(*_CLOCK) or has_opaque_names(context):
        return False
    if months := {int(found[1]) for text in texts if (found := _YEAR_AND_MONTH.fullmatch(text))}:
        return month not in months and len(months) == 1
    is_only_the_year = all(text.strip("%-") in (str(period.start.year), "Y") for text in texts)
    return (
        is_only_the_year
        and not context.nodes(exp.Group)
        and names_used(context).isdisjoint(period.phrase.split())
    )


def _is_about_time_test(context: Context, literal: exp.Expr) -> bool:
    """2000 may as well be a price."""
    test = literal.find_ancestor(exp.Predicate)
    return test is not None and any(_is_about_time(context, part) for part in parts(test))


def _is_close(covered: tuple[exp.Expr, date | None, date | None], period: Period) -> bool:
    """A bound that is one day wide may only be the way that midnight was written."""
    _, start, end = covered
    assert period.start and period.end
    day = timedelta(days=1)
    return start in (period.start, period.start - day) and end in (period.end, period.end + day)


def _days_covered(context: Context) -> tuple[exp.Expr, date | None, date | None] | None:
    """The first day and the day after the last, if the SQL filters one value by plain bounds."""
    dated = [(each, moment) for each in comparisons(context) if (moment := instant(context, each.value))]
    if not dated or any(each.subject != dated[0][0].subject or not is_filter(each.node) for each, _ in dated):
        return None
    others = [text for text in literals(context) if _YEAR.search(text)]
    if len(others) > len(dated) or context.nodes(exp.Or, exp.Not, exp.In, *_CLOCK):
        return None
    starts, ends = [], []
    for comparison, moment in dated:
        day, is_midnight = moment.date(), moment.time() == time()
        if day == date.max or isinstance(comparison.subject, exp.TimestampTrunc | exp.DateTrunc):
            return None
        if comparison.operator in ("=", ">", ">="):
            starts.append(day)
        if comparison.operator in ("=", "<", "<="):
            ends.append(day if comparison.operator == "<" and is_midnight else day + timedelta(days=1))
    is_one_day = dated[0][0].operator == "="
    if (
        len(starts) > 1 or len(ends) > 1 or (is_one_day and starts[0].day == 1)
    ):  # months are keyed by their 1st
        return None
    return dated[0][0].node, next(iter(starts), None), next(iter(ends), None)


def _wrong_length(context: Context, period: Period) -> Flag | None:
    intervals = context.nodes(exp.Interval)
    if len(intervals) != 1 or not intervals[0].name.isdigit() or period.days is None:
        return None
    days = days_in(int(intervals[0].name), intervals[0].text("unit"))
    unit = days_in(1, intervals[0].text("unit"))
    # Counting today or this month as one of them is a fair reading.
    if days is None or unit is None or abs(days - period.days) <= max(unit, period.days / 20):
        return None
    message = f"The question asks about the {period.phrase}, but the SQL has {context.text(intervals[0])}."
    return Flag(
        NAME, Severity.ERROR, message, {"period": period.phrase}, location=context.locate(intervals[0])
    )
