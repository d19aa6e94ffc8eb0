"""Does the data alone decide a SELECT's answer, up to ties in its ORDER BY?"""

from __future__ import annotations

from sqlverdict.equivalence.prove.context import Context, require
from sqlverdict.equivalence.prove.dependencies import Closure
from sqlverdict.equivalence.prove.functions import AGGREGATES
from sqlverdict.equivalence.prove.terms import Call, Field, Nested, Select, Term, free_fields


def require_determined(select: Select, context: Context) -> None:
    require(select.order or not select.is_cut, "LIMIT without ORDER BY")
    require(not has_bare_columns(select, context), "a bare column")
    if select.is_distinct and select.order:
        closure = Closure(select, select.outputs, context)
        require(all(closure.covers(key.term) for key in select.order), "DISTINCT sorted by another column")


def has_bare_columns(select: Select, context: Context) -> bool:
    """SQLite and MySQL fill a column that differs within a group from any of its rows."""
    if select.groups is None:
        return False
    closure = Closure(select, select.groups, context)
    return not all(_is_per_group(term, select, closure) for term in select.late_terms)


def _is_per_group(term: Term, select: Select, closure: Closure) -> bool:
    if isinstance(term, Field):
        # Without GROUP BY there may be no row at all, so even a column equal to a constant is bare.
        return closure.covers(term) if select.groups else term.source not in select.ids
    if term in (select.groups or ()):
        return True
    if isinstance(term, Nested):
        return all(_is_per_group(each, select, closure) for each in (*term.args, *free_fields(term.query)))
    if isinstance(term, Call) and term.name not in AGGREGATES:
        return all(_is_per_group(each, select, closure) for each in term.args)
    return True
