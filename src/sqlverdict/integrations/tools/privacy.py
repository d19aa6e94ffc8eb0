"""Keep personal data out of a diagnosis, which quotes stored values where that helps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import wraps

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Repair, Severity
from sqlverdict.checks.registry import Check
from sqlverdict.engines import Result
from sqlverdict.equivalence.diff.report import EquivalenceReport
from sqlverdict.guardrails.pipeline import GuardrailPipeline
from sqlverdict.guardrails.result_data import scan_result
from sqlverdict.policy import Policy

_QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)\1(?!\w)""", re.DOTALL)
_QUOTES_ANY_COLUMN = ("zero_row_execution", "business_invariant")


class Privacy:
    def __init__(self, policy: Policy | None) -> None:
        self._guardrails = GuardrailPipeline(policy=policy)
        listed = [name for names in policy.pii_columns.values() for name in names] if policy else []
        self._has_rules = bool(listed)
        names = "|".join(map(re.escape, listed or self._guardrails.pii_columns))
        self._personal_name = re.compile(rf"(?<!\w)(?:{names})(?!\w)", re.IGNORECASE)

    def discreet(self, check: Check) -> Check:
        """Guarding the check, and not the reply, also keeps values out of repairs and the audit log."""

        @wraps(check)
        def guarded(context: Context) -> Iterator[Flag]:
            return (self._guarded(flag, context) for flag in check(context))

        return guarded

    def discreet_diff(self, report: EquivalenceReport) -> EquivalenceReport:
        sql = f"{report.old_sql} {report.new_sql}"
        is_risky = self._has_rules or self._is_personal(sql)

        def cleaned(text: str) -> str:
            return self._redacted(_without_values(text, sql) if is_risky else text)

        differences = [replace(each, message=cleaned(each.message)) for each in report.differences]
        notes = tuple(map(cleaned, report.notes))
        return replace(report, reason=cleaned(report.reason), differences=differences, notes=notes)

    def redacted_result(self, result: Result) -> tuple[dict[str, int], Result]:
        """How many values of each kind were taken out, and what is left."""
        kinds, cleaned = scan_result(result, self._guardrails.pii_columns)
        return dict(kinds), cleaned

    def _is_personal(self, text: str) -> bool:
        return self._personal_name.search(text) is not None

    def _guarded(self, flag: Flag, context: Context) -> Flag:
        sql = context.query.text
        if flag.check == "pii_access":
            # Elsewhere a person may have meant to name the column. Here nobody is there to say so.
            return replace(flag, severity=Severity.ERROR) if "columns" in flag.details else flag
        if context.engine is None:
            return flag
        said = f"{flag.message} {flag.evidence} {flag.details} {flag.location and flag.location.text}"
        if self._is_personal(said) or (self._has_rules and flag.check in _QUOTES_ANY_COLUMN):
            return replace(
                flag,
                message=self._redacted(_without_values(flag.message, sql)),
                details={},
                evidence=None,
                repair=_unless_it_adds_values(flag.repair, sql),
                suggestion=_unless_it_adds_values(flag.suggestion, sql),
            )
        evidence = flag.evidence and self._redacted(flag.evidence)
        return replace(flag, message=self._redacted(flag.message), evidence=evidence)

    def _redacted(self, text: str) -> str:
        return self._guardrails.redact(text)[0]


def _without_values(text: str, sql: str) -> str:
    """What the query itself says is no secret."""
    return _QUOTED.sub(lambda match: match[0] if match[2] in sql else "[REDACTED]", text)


def _unless_it_adds_values(edit: Repair | None, sql: str) -> Repair | None:
    return edit if edit and _without_values(edit.after_fragment, sql) == edit.after_fragment else None
