"""Counts and rates of a run."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

from sqlverdict.cases import Case, Outcome
from sqlverdict.evals.causes import FailureCause, cause_of
from sqlverdict.evals.repeats import Repeats, repeats_of
from sqlverdict.evals.run import GradedCase, Run
from sqlverdict.evals.spending import Spending, spending_of
from sqlverdict.evals.statistics import Rate


@dataclass(frozen=True, slots=True)
class Tally:
    """The outcomes of some cases. Broken ones are left out of the rates; undecided ones did not pass."""

    counts: Counter[Outcome]
    repeat: int = 1
    """The attempts at each case, all of which are counted."""

    @classmethod
    def of(cls, cases: Iterable[GradedCase]) -> Self:
        cases = list(cases)
        repeat = max((graded.attempt for graded in cases), default=1)
        return cls(Counter(graded.verdict.outcome for graded in cases), repeat)

    @property
    def accuracy(self) -> Rate | None:
        """None if no case was decided: an outage is not a score of zero."""
        return self._rate(self.counts[Outcome.PASS] + self.counts[Outcome.FRAGILE])

    @property
    def strict_accuracy(self) -> Rate | None:
        return self._rate(self.counts[Outcome.PASS])

    def to_dict(self) -> dict[str, Any]:
        return {
            "counts": {outcome.value: self.counts[outcome] for outcome in Outcome},
            "accuracy": self.accuracy and self.accuracy.to_dict(),
            "strict_accuracy": self.strict_accuracy and self.strict_accuracy.to_dict(),
        }

    def _rate(self, passed: int) -> Rate | None:
        total = self.counts.total() - self.counts[Outcome.BROKEN]
        return Rate(passed, total, self.repeat) if total > self.counts[Outcome.UNDECIDED] else None


@dataclass(frozen=True, kw_only=True, slots=True)
class Summary:
    run: Run
    overall: Tally
    by_category: dict[str, Tally]
    by_database: dict[str, Tally]
    by_cause: dict[FailureCause, list[str]]
    """The id of each failed answer, the commonest cause first. A repeated case may be there several times."""
    reasons: dict[Outcome, dict[str, list[str]]]
    """For undecided and for broken: the ids of the cases with each reason, the commonest first."""
    repeats: Repeats | None
    spending: Spending | None

    def to_dict(self) -> dict[str, Any]:
        header = self.run.header
        return {
            "run": str(self.run.path),
            **{key: header[key] for key in ("suite", "cases", "compare", "search")},
            "solver": header.get("solver"),
            "finished": self.run.finished,
            **self.overall.to_dict(),
            "repeats": self.repeats and self.repeats.to_dict(),
            "spending": self.spending and asdict(self.spending),
            "by_category": {name: tally.to_dict() for name, tally in self.by_category.items()},
            "by_database": {name: tally.to_dict() for name, tally in self.by_database.items()},
            "by_cause": {
                cause.value: {"count": len(ids), "ids": list(dict.fromkeys(ids))}
                for cause, ids in self.by_cause.items()
            },
            "reasons": {
                outcome.value: [{"reason": reason, "ids": ids} for reason, ids in groups.items()]
                for outcome, groups in self.reasons.items()
            },
        }


def summarise(run: Run) -> Summary:
    return Summary(
        run=run,
        overall=Tally.of(run.cases),
        repeats=repeats_of(run),
        spending=spending_of(run.cases),
        by_category=_tally_by(run, lambda case: case.category),
        by_database=_tally_by(run, lambda case: case.db_id),
        by_cause=_ids_by_cause(run),
        reasons={outcome: _ids_by_reason(run, outcome) for outcome in (Outcome.UNDECIDED, Outcome.BROKEN)},
    )


def _tally_by(run: Run, key: Callable[[Case], str | None]) -> dict[str, Tally]:
    """Cases without the key go under "", unless none has it."""
    groups: dict[str, list[GradedCase]] = defaultdict(list)
    for graded in run.cases:
        groups[key(graded.case) or ""].append(graded)
    names = sorted(groups, key=lambda name: (not name, name.casefold(), name))
    return {name: Tally.of(groups[name]) for name in names} if any(names) else {}


def recorded_cause(graded: GradedCase) -> FailureCause | None:
    """A worker that was killed recorded none, and a later version may record one that is unknown here."""
    recorded = graded.record.get("cause")
    return (
        FailureCause(recorded) if recorded in tuple(FailureCause) else cause_of(graded.case, graded.verdict)
    )


def _ids_by_cause(run: Run) -> dict[FailureCause, list[str]]:
    groups: dict[FailureCause, list[str]] = defaultdict(list)
    for graded in run.cases:
        if cause := recorded_cause(graded):
            groups[cause].append(graded.case.id)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _ids_by_reason(run: Run, outcome: Outcome) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = defaultdict(list)
    for graded in run.cases:
        if graded.verdict.outcome is outcome:
            groups[graded.verdict.reason].append(graded.case.id)
    once = {reason: list(dict.fromkeys(ids)) for reason, ids in groups.items()}
    return dict(sorted(once.items(), key=lambda group: -len(group[1])))
