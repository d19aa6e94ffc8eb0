"""Verdicts that the runner reaches without `grade`, worded as its own are."""

from sqlverdict.cases import Basis, Outcome
from sqlverdict.equivalence.verdict import Verdict


def verdict_because(outcome: Outcome, reason: str) -> Verdict:
    sentence = " ".join(reason.split())
    sentence += "" if sentence.endswith((".", "?")) else "."
    return Verdict(
        outcome=outcome, basis=Basis.OBSERVED if outcome is Outcome.FAIL else None, reason=sentence
    )


def unavailable(error: object) -> Verdict:
    return verdict_because(Outcome.UNDECIDED, f"The database is unavailable: {error}")
