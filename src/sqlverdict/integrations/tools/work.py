"""Answer a tool call, inside a worker."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag
from sqlverdict.checks.pii_access import pii_access
from sqlverdict.checks.registry import CHECKS, Check
from sqlverdict.checks.required_filter import required_filter
from sqlverdict.checks.zero_row_execution import zero_row_execution
from sqlverdict.engines import Result
from sqlverdict.equivalence.diff.verify import verify_equivalence
from sqlverdict.equivalence.setting import Setting, open_setting
from sqlverdict.errors import (
    DatabaseUnavailableError,
    InputError,
    QueryError,
    SqlVerdictError,
    WritableAccountWarning,
)
from sqlverdict.integrations.tools import replies
from sqlverdict.integrations.tools.calls import Call, DiffCall, FixCall, RunCall, VerifyCall
from sqlverdict.integrations.tools.privacy import Privacy
from sqlverdict.integrations.tools.shapes import Reply
from sqlverdict.sql.dialects import dialect_name
from sqlverdict.verification.jobs import VerifyWork
from sqlverdict.verification.repair import repair
from sqlverdict.verification.report import Report
from sqlverdict.verification.verifier import Verifier
from sqlverdict.workers.memory import outside_the_cap
from sqlverdict.workers.open_engines import start_preparing
from sqlverdict.workers.phase import enter_phase


class Answer(NamedTuple):
    reply: Reply
    reports: tuple[Report, ...] = ()
    """For the audit log."""


@dataclass(kw_only=True)
class ToolWork:
    verifying: VerifyWork
    target: str | None
    max_rows: int
    is_file: bool
    """A file is opened for each call: DuckDB lets nobody write to one that is held open."""

    def __call__(self, call: Call) -> Answer:
        start_preparing(self.verifying.limits)
        try:
            with self._setting() as setting:
                if isinstance(call, RunCall):
                    return self._run(call, setting)
                if isinstance(call, VerifyCall):
                    return self._verify(call, setting)
                assert isinstance(call, DiffCall)
                return self._diff(call, setting)
        except SqlVerdictError as error:
            return Answer({"error": replies.shortened(str(error))})

    @contextmanager
    def _setting(self) -> Iterator[Setting]:
        work = self.verifying
        db = work.engine(self.target) if self.target is not None and not self.is_file else self.target
        schema = work.schema(None, work.dialect)
        with ExitStack() as stack:
            with outside_the_cap(), warnings.catch_warnings(action="ignore", category=WritableAccountWarning):
                setting = stack.enter_context(open_setting(db, schema, work.dialect, work.limits))
            setting.schema()
            yield setting

    @cached_property
    def _privacy(self) -> Privacy:
        return Privacy(self.verifying.policy())

    def _verifier(self, setting: Setting, dialect: str | None, checks: tuple[Check, ...]) -> Verifier:
        guarded = tuple(map(self._privacy.discreet, checks))
        enter_phase("checks", self.verifying.limits.timeout_seconds)
        return Verifier(setting, dialect_name(dialect or setting.dialect), self.verifying.policy(), guarded)

    def _verify(self, call: VerifyCall, setting: Setting) -> Answer:
        verifier = self._verifier(setting, call.dialect, CHECKS)
        if isinstance(call, FixCall):
            result = repair(verifier, call.sql, call.question)
            return Answer(replies.fix_reply(result), (result.final_report,))
        report = verifier.report(call.sql, call.question)
        return Answer(replies.verify_reply(report), (report,))

    def _run(self, call: RunCall, setting: Setting) -> Answer:
        contexts: list[Context] = []

        def keep_context(context: Context) -> list[Flag]:
            contexts.append(context)
            return []

        report = self._verifier(setting, None, (*CHECKS, keep_context)).report(call.sql, call.question)
        if report.suggested_review:
            return Answer(replies.refusal_reply(report), (report,))
        context = contexts[0]
        if (result := self._rows(context)) is None:
            flags = [*self._privacy.discreet(zero_row_execution)(context), *report.flags]
            report = replace(report, flags=flags)
            return Answer(replies.refusal_reply(report), (report,))
        enter_phase("checks", self.verifying.limits.timeout_seconds)
        redacted, result = self._privacy.redacted_result(result)
        return Answer(replies.rows_reply(report, result, redacted, self.max_rows), (report,))

    def _rows(self, context: Context) -> Result | None:
        """Those that the checks fetched, if they are enough. None if fetching more failed."""
        result = context.result
        if result is None or context.engine is None:
            raise InputError("run_sql needs a database")
        if result.truncated and len(result.rows) < self.max_rows:
            enter_phase("query", self.verifying.limits.timeout_seconds)
            try:
                return context.engine.execute(context.query, max_rows=self.max_rows)
            except (QueryError, DatabaseUnavailableError) as error:
                context.execution = error
                return None
        is_cut = result.truncated or len(result.rows) > self.max_rows
        return replace(result, rows=result.rows[: self.max_rows], truncated=is_cut)

    def _diff(self, call: DiffCall, setting: Setting) -> Answer:
        dialects = call.old_dialect or setting.dialect, call.new_dialect or setting.dialect
        screened = tuple(
            self._verifier(setting, dialect, (required_filter, pii_access)).report(sql, None)
            for sql, dialect in zip((call.old_sql, call.new_sql), dialects, strict=True)
        )
        breach = next((each.flags[0].message for each in screened if each.suggested_review), None)
        report = verify_equivalence(
            call.old_sql,
            call.new_sql,
            *dialects,
            None if breach else setting.engine,
            schema=setting.schema(),
            limits=self.verifying.limits,
        )
        if setting.engine is not None and breach:
            report = replace(report, notes=(f"Neither query was run on the data. {breach}", *report.notes))
        elif setting.engine is not None:
            report = self._privacy.discreet_diff(report)
        return Answer(replies.diff_reply(report), screened)
