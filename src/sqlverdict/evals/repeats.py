"""What asking each case several times shows."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlverdict.cases import Outcome
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.evals.run import Run
from sqlverdict.evals.statistics import Rate


@dataclass(frozen=True, kw_only=True, slots=True)
class Repeats:
    """Over the cases that have all their attempts and are not broken."""

    k: int
    pass_at_k: Rate | None
    """Cases that passed at least once."""
    pass_every_time: Rate | None
    flaky: dict[str, int]
    """How often each case passed that also failed. An outage makes no case flaky."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "k": self.k,
            "pass_at_k": self.pass_at_k and self.pass_at_k.to_dict(),
            "pass_every_time": self.pass_every_time and self.pass_every_time.to_dict(),
            "flaky": [{"id": id, "passed": passed} for id, passed in self.flaky.items()],
        }


def repeats_of(run: Run) -> Repeats | None:
    if run.repeat == 1:
        return None
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    for graded in run.cases:
        verdicts[graded.case.id].append(graded.verdict)
    outcomes = {id: {verdict.outcome for verdict in each} for id, each in verdicts.items()}
    passes = {
        id: sum(verdict.passed for verdict in each)
        for id, each in verdicts.items()
        if len(each) == run.repeat and Outcome.BROKEN not in outcomes[id]
    }
    is_measured = any(outcomes[id] != {Outcome.UNDECIDED} for id in passes)

    def rate(at_least: int) -> Rate | None:
        return Rate(sum(count >= at_least for count in passes.values()), len(passes)) if is_measured else None

    return Repeats(
        k=run.repeat,
        pass_at_k=rate(1),
        pass_every_time=rate(run.repeat),
        flaky={id: count for id, count in passes.items() if count and Outcome.FAIL in outcomes[id]},
    )
