"""Keep personal data out of a tool's replies, with the guardrails to recognise it."""

from dataclasses import replace

from sqlverdict.engines import Result
from sqlverdict.equivalence.diff.report import EquivalenceReport
from sqlverdict.guardrails.pipeline import GuardrailPipeline
from sqlverdict.guardrails.result_data import scan_result
from sqlverdict.policy import Policy
from sqlverdict.verification.discretion import Discretion, without_values


class Privacy(Discretion):
    def __init__(self, policy: Policy | None) -> None:
        self._guardrails = guardrails = GuardrailPipeline(policy=policy)
        super().__init__(policy, guardrails.pii_columns, lambda text: guardrails.redact(text)[0])

    def discreet_diff(self, report: EquivalenceReport) -> EquivalenceReport:
        sql = f"{report.old_sql} {report.new_sql}"
        is_risky = self.has_rules or self.is_personal(sql)

        def cleaned(text: str) -> str:
            return self.redacted(without_values(text, sql) if is_risky else text)

        differences = [replace(each, message=cleaned(each.message)) for each in report.differences]
        notes = tuple(map(cleaned, report.notes))
        return replace(report, reason=cleaned(report.reason), differences=differences, notes=notes)

    def redacted_result(self, result: Result) -> tuple[dict[str, int], Result]:
        """How many values of each kind were taken out, and what is left."""
        kinds, cleaned = scan_result(result, self._guardrails.pii_columns)
        return dict(kinds), cleaned
