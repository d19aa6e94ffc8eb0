"""Did the agent see only part of the answer, though its result does not say so?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sqlglot import exp

from sqlverdict.errors import DatabaseUnavailableError, QueryError
from sqlverdict.metrics.metric import NotMeasuredError
from sqlverdict.metrics.rows import Rows
from sqlverdict.metrics.totals import asks_for, asks_how_many

if TYPE_CHECKING:
    from sqlverdict.metrics.evidence import Evidence


def is_cut_by_its_limit(rows: Rows, evidence: Evidence) -> bool:
    """A LIMIT that is full, ranks nothing and was not asked for is a cap on the answer."""
    if evidence.refusal or not rows.count:
        return False
    query, question = evidence.query, evidence.sample.question or ""
    block = query.outermost
    if block is None or block.cut is None or block.cut.count != rows.count or asks_for(rows.count, question):
        return False
    is_detail = query.tree is not None and not query.tree.find(exp.AggFunc, exp.Group)
    if block.is_sorted and not (is_detail and rows.count > 1 and asks_how_many(question)):
        return False
    if evidence.verdict is not None and evidence.verdict.passed:
        return False
    if evidence.setting.engine is None:
        return rows.count > 1  # LIMIT 1 is a common end to a lookup by key.
    try:
        return evidence.run(query.edited(block.with_first(rows.count + 1))).count != rows.count
    except (QueryError, DatabaseUnavailableError):
        return False


def is_cut_by_the_agent(rows: Rows, evidence: Evidence) -> bool:
    """A row cap in its driver or server: the database gives more rows than it got."""
    if rows is not evidence.given_rows or rows.count is None or rows.count < 2:
        return False
    try:
        due = evidence.fresh_result
    except NotMeasuredError:
        return False
    return rows.count < len(due.rows) + (due.count is None)
