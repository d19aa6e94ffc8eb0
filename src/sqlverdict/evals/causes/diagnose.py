"""Choose the likeliest cause of a failure from the evidence at hand. Neither query is run again."""

import re

from sqlverdict.cases import Case, Outcome
from sqlverdict.compare.diff import ResultDiff
from sqlverdict.equivalence.setting import Setting
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.evals.allowed_tables import allowed_tables, tables_outside
from sqlverdict.evals.causes.kinds import FailureCause
from sqlverdict.sql.query import Query

_OUTSIDE_TABLES = "The candidate uses"
_ON_A_VARIANT = re.compile(r"^On .+?\.sqlite: ")
# Tests hold each phrase here to the code that writes it.
_OF_REASONS = {
    "No SQL where": FailureCause.NO_SQL,
    "The solver": FailureCause.NO_SQL,
    "The question cannot be answered": FailureCause.NOT_DECLINED,
    "The candidate was refused: it is not SQL": FailureCause.NO_SQL,
    "The candidate was refused": FailureCause.NOT_ALLOWED,
    _OUTSIDE_TABLES: FailureCause.NOT_ALLOWED,
    "The candidate does not run": FailureCause.DOES_NOT_RUN,
    "The candidate passed a limit": FailureCause.OVER_A_LIMIT,
}
_OF_SUMMARIES = {
    "the same rows in another order": FailureCause.ORDER,
    "the same columns in another order": FailureCause.COLUMNS,
}


def cause_of(case: Case, verdict: Verdict, setting: Setting | None = None) -> FailureCause | None:
    """None unless the verdict is `fail`. Without a setting, the queries are not looked at."""
    if verdict.outcome is not Outcome.FAIL:
        return None
    reason = _ON_A_VARIANT.sub("", verdict.reason)
    stated = _by_start(reason, _OF_REASONS) or _of_results(verdict.diff)
    is_outside = reason.startswith(_OUTSIDE_TABLES)
    if setting is None or not verdict.sql or not (is_outside or stated in (None, FailureCause.DOES_NOT_RUN)):
        return stated or FailureCause.OTHER
    try:
        if is_outside and _uses_a_hidden_table(case, verdict.sql, setting):
            return FailureCause.NOT_ALLOWED
        if stated:
            return FailureCause.INVENTED_NAME if _invents_a_name(verdict.sql, setting) else stated
        # With no reference, the query that the case was saved from shows what a right answer looks like.
        right = verdict.reference or (case.sql if case.saved else None)
        return _of_queries(right, verdict.sql, setting) if right else FailureCause.OTHER
    except Exception:  # A query too odd to take apart must not cost the case its verdict.
        return stated or FailureCause.OTHER


def _by_start(text: str, causes: dict[str, FailureCause]) -> FailureCause | None:
    return next((cause for start, cause in causes.items() if text.startswith(start)), None)


def _of_results(diff: ResultDiff | None) -> FailureCause | None:
    """Some differences in the rows name their cause, however the queries are written."""
    if diff is None:
        return None
    if diff.summary.endswith("they differ only in repeated rows"):
        return FailureCause.DUPLICATES
    if re.match(r"[\d,]+ columns? where", diff.summary):
        return FailureCause.COLUMNS
    return _by_start(diff.summary, _OF_SUMMARIES)


def _uses_a_hidden_table(case: Case, sql: str, setting: Setting) -> bool:
    """A table that does not exist is outside `tables` too, but the fault is the name."""
    if (schema := setting.schema()) is None:
        return True
    query = Query(sql, setting.dialect)
    outside = tables_outside(query, allowed_tables(case.tables, schema), schema)
    return outside != tables_outside(query, schema.tables, schema)


def _invents_a_name(sql: str, setting: Setting) -> bool:
    """An ambiguous column, or an alias out of scope, is a slip and no invention."""
    from sqlverdict.checks.context import Context
    from sqlverdict.checks.schema_existence import schema_existence

    flags = schema_existence(Context(Query(sql, setting.dialect), schema=setting.schema()))
    return any("did_you_mean" in flag.details for flag in flags)


def _of_queries(reference: str, candidate: str, setting: Setting) -> FailureCause:
    from sqlverdict.evals.causes.contrast import suspects
    from sqlverdict.names.resolve import resolve

    right, wrong = (resolve(Query(sql, setting.dialect), setting.schema()) for sql in (reference, candidate))
    return next(suspects(right, wrong), FailureCause.OTHER) if right and wrong else FailureCause.OTHER
