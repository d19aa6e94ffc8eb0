"""A top-N whose first places go to rows with no value."""

import re
from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Location, Repair, Severity
from sqlverdict.checks.support.aggregates import row_limit, sort_keys
from sqlverdict.checks.support.columns import Value, is_same, kind, origin
from sqlverdict.checks.support.nulls import may_be_null
from sqlverdict.checks.support.probes import Draft
from sqlverdict.checks.support.question import asked
from sqlverdict.names.scopes import Scope
from sqlverdict.schema import Kind

NAME = "nulls_ranked_first"

_WITHOUT_NULLS_LAST = frozenset({"mysql", "tsql", "fabric"})
_ASKS_FOR_THEM_FIRST = re.compile(
    r"\b(?:nulls?|missing|unknown|un\w+ed|(?:without|no) (?:an? )?\w+)(?: ones)? first\b"
)


def nulls_ranked_first(context: Context) -> Iterator[Flag]:
    if _ASKS_FOR_THEM_FIRST.search(asked(context)):
        return
    yield from _in_ranking_windows(context)
    for scope in context.selects:
        keys = sort_keys(context, scope) if row_limit(scope) and not scope.node.args.get("offset") else []
        if not keys or not keys[0][0].args.get("nulls_first"):
            continue
        item, key = keys[0]
        if not may_be_null(context, scope, key) or _says_where_nulls_go(context, item):
            continue
        if _starts_with_a_value(context, scope, key):
            continue
        is_seen = _is_null_first(context, scope, key)
        if is_seen or (is_seen is None and origin(context, key)):
            edit = _nulls_last(context, item)
            is_certain = is_seen and not _may_mean_still_open(context, item, key)
            yield Flag(
                NAME,
                Severity.ERROR if is_seen else Severity.WARN,
                f"{context.dialect} sorts NULL first here, so rows with no {context.text(item.this)} "
                "take the top places.",
                location=context.locate(item.this),
                evidence="the first row has NULL there" if is_seen else None,
                repair=edit if is_certain else None,
                suggestion=None if is_certain else edit,
            )


def _starts_with_a_value(context: Context, scope: Scope, key: Value) -> bool:
    """The result settles it at no cost, however large the table."""
    result = context.result if scope is context.resolved.root and context.can_probe else None
    if result is None or not result.rows:
        return False
    cells = zip(scope.outputs or (), result.rows[0], strict=False)
    return any(cell is not None and is_same(context, output.value, key) for output, cell in cells)


def _may_mean_still_open(context: Context, item: exp.Ordered, key: Value) -> bool:
    """A period with no end yet is the latest one."""
    return bool(item.args.get("desc")) and kind(context, key) in (Kind.DATE, Kind.TIMESTAMP)


def _in_ranking_windows(context: Context) -> Iterator[Flag]:
    """Numbers only: a NULL date often marks the current row, which is meant to come first."""
    for window in context.nodes(exp.Window):
        order, scope = window.args.get("order"), context.scope_of(window)
        if not (order and scope and isinstance(window.this, exp.RowNumber | exp.Rank | exp.DenseRank)):
            continue
        item = order.expressions[0]
        type_ = kind(context, item.this) if item.args.get("nulls_first") else None
        if not (type_ and type_.is_number and may_be_null(context, scope, item.this)):
            continue
        if not _says_where_nulls_go(context, item) and _is_null_first(context, scope, item.this):
            yield Flag(
                NAME,
                Severity.ERROR,
                f"{context.dialect} sorts NULL first here, so rows with no {context.text(item.this)} "
                "get the top ranks.",
                location=context.locate(item.this),
                evidence="some rows have NULL there",
                suggestion=_nulls_last(context, item),
            )


def _words_after(context: Context, item: exp.Ordered) -> list[tuple[str, int]]:
    """The two words after the sort key, each with where it ends."""
    span, query = context.span(item.this), context.query
    following = [
        (w, t.end + 1) for w, t in zip(query.words, query.tokens, strict=True) if span and t.start >= span[1]
    ]
    return following[:2]


def _says_where_nulls_go(context: Context, item: exp.Ordered) -> bool:
    return "NULLS" in context.query.words and any(word == "NULLS" for word, _ in _words_after(context, item))


def _is_null_first(context: Context, scope: Scope, key: Value) -> bool | None:
    if (draft := Draft.of(context, scope)) is None:
        return None
    select = draft.whole().select(exp.alias_(draft.copy(key), "sort_key"))
    select.set("limit", None)
    select.set("order", None)
    counts = exp.select("COUNT(*)", "COUNT(sort_key)").from_(select.subquery("r"))
    rows = draft.run(counts)
    if rows is None:
        return None
    total, present = rows[0]
    return True if 0 < present < total else False if draft.is_whole else None


def _nulls_last(context: Context, item: exp.Ordered) -> Repair | None:
    span = context.span(item.this)
    if span is None or context.dialect in _WITHOUT_NULLS_LAST:
        return None
    end = next((end for word, end in _words_after(context, item)[:1] if word in ("ASC", "DESC")), span[1])
    location = Location.of(context.query.text, span[0], end)
    return Repair(
        "nulls_last",
        "NULL took the top places; now it sorts last",
        location.text,
        f"{location.text} NULLS LAST",
        location,
    )
