"""Run the checks on one query."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from sqlverdict.checks.ast_parse import ast_parse, refusal
from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.registry import CHECKS, Check
from sqlverdict.equivalence.setting import open_setting
from sqlverdict.errors import InputError, QueryError
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import dialect_name
from sqlverdict.sql.query import Query
from sqlverdict.verification.critic import Critic, consult
from sqlverdict.verification.report import Report

_WORST_FIRST = (Severity.CRITICAL, Severity.ERROR, Severity.WARN, Severity.INFO)


def verify(
    sql: str,
    question: str | None = None,
    dialect: str | None = None,
    connector: Any = None,
    policy: Any = None,
    checks: Iterable[str | Check] | None = None,
    critic: Critic | None = None,
    gate_lo: float = 0.4,
    gate_hi: float = 0.8,
    *,
    schema: Schema | str | None = None,
) -> Report:
    """Look for silent bugs in one query, with a database, a schema or neither."""
    chosen = _chosen(checks)
    with open_setting(connector, schema, dialect) as setting:
        dialect = setting.dialect if dialect is None else dialect_name(dialect)
        try:
            query = Query(sql, dialect)
        except QueryError as error:
            return Report(sql=sql, dialect=dialect, question=question, flags=[refusal(error)])
        context = Context(
            query,
            question=question,
            schema=setting.schema(),
            engine=setting.engine,
            profile=setting.profile(),
            policy=policy,
        )
        report = _report(context, chosen)
    return consult(critic, report, schema=context.schema, gate_lo=gate_lo, gate_hi=gate_hi)


def _report(context: Context, checks: Iterable[Check]) -> Report:
    flags = [flag for check in checks for flag in _flags_of(check, context)]
    result = context.result if context.was_executed else None
    return Report(
        sql=context.query.text,
        dialect=context.dialect,
        question=context.question,
        flags=sorted(flags, key=lambda flag: _WORST_FIRST.index(flag.severity)),
        executed=result is not None,
        row_count=None if result is None else len(result.rows),
        truncated=result is not None and result.truncated,
    )


def _flags_of(check: Check, context: Context) -> list[Flag]:
    flags: list[Flag] = []
    try:
        flags.extend(check(context))
    except Exception as error:  # A query that could not be checked must not pass as checked.
        message = f"This check crashed, so the query is unchecked: {type(error).__name__}: {error}"
        name = getattr(check, "__name__", type(check).__name__)
        flags.append(Flag(name, Severity.ERROR, message, {"crashed": True}))
    return flags


def _chosen(checks: Iterable[str | Check] | None) -> tuple[Check, ...]:
    if checks is None:
        return CHECKS
    known = {check.__name__: check for check in CHECKS}
    chosen: list[Check] = [ast_parse]
    for check in [checks] if isinstance(checks, str) else checks:
        if not callable(check) and check not in known:
            raise InputError(f"there is no check named {check!r}. Choose from: {', '.join(known)}")
        chosen.append(check if callable(check) else known[check])
    return tuple(dict.fromkeys(chosen))
