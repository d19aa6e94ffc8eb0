"""A verdict with its evidence, and the verdicts of comparisons that could not be made."""

from __future__ import annotations

from dataclasses import dataclass, field

from sqlverdict.equivalence.diff.on_data import DoesNotRunError
from sqlverdict.equivalence.diff.report import (
    Difference,
    DifferenceKind,
    DifferenceSeverity,
    EquivalenceReport,
    EquivalenceVerdict,
)
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.witness import Witness
from sqlverdict.errors import QueryLimitError, RejectedSqlError, Rejection, in_one_line


@dataclass
class Ruling:
    """A report, less the queries."""

    verdict: EquivalenceVerdict
    reason: str
    differences: list[Difference] = field(default_factory=list)
    executed: bool = False
    witness: Witness | None = None
    proof: Proof | None = None
    notes: tuple[str, ...] = ()

    def report(self, old_sql: str, new_sql: str, old_dialect: str, new_dialect: str) -> EquivalenceReport:
        return EquivalenceReport(
            old_sql=old_sql, new_sql=new_sql, old_dialect=old_dialect, new_dialect=new_dialect, **vars(self)
        )


def failure(error: DoesNotRunError) -> Ruling:
    """A broken old query shows nothing against the new one, and nothing for it."""
    side, cause = error.side, error.cause
    if isinstance(cause, QueryLimitError):
        return unfinished(f"the {side} query passed a limit: {cause}")
    kind, what = DifferenceKind.EXECUTION, "does not run"
    if isinstance(cause, RejectedSqlError):
        is_text = cause.kind in (Rejection.EMPTY, Rejection.NOT_SQL)
        kind, what = DifferenceKind.PARSE, "does not parse" if is_text else "was refused"
    if side == "old":
        return unfinished(f"the old query {what}: {cause}", kind)
    difference = _fatal(kind, f"the new query {what}: {cause}")
    return Ruling(EquivalenceVerdict.NOT_EQUIVALENT, f"The new query {what}.", [difference])


def unfinished(why: str, kind: DifferenceKind = DifferenceKind.EXECUTION) -> Ruling:
    reason = f"Could not tell: {why.partition(': ')[0]}."
    return Ruling(EquivalenceVerdict.LIKELY_NOT_EQUIVALENT, reason, [_fatal(kind, why)])


def _fatal(kind: DifferenceKind, message: str) -> Difference:
    return Difference(kind, DifferenceSeverity.FATAL, in_one_line(message))
