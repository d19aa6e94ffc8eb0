"""What `eval` prints at the end of a run."""

from collections.abc import Iterable
from typing import Any

from sqlverdict.cases import Outcome
from sqlverdict.cli.views.cases import print_case_list, print_next_steps
from sqlverdict.cli.views.layout import print_gate
from sqlverdict.cli.views.summary import print_summary
from sqlverdict.evals.gate import GateResult
from sqlverdict.evals.run import GradedCase, Run
from sqlverdict.evals.summary import Summary

_CASES_LISTED = 5


def print_run(summary: Summary, gate: GateResult | None, means: dict[str, Any] | None) -> None:
    print_summary(summary, in_full=False)
    if means:
        from sqlverdict.cli.views.scores import print_scores  # loads every metric

        print_scores(means)
    example = None
    titles = {Outcome.FRAGILE: "Fragile", Outcome.FAIL: "Failed"}
    for outcome, (cases, count) in _first_cases(summary.run, titles).items():
        part = f" ({len(cases)} of {count:,})" if count > len(cases) else ""
        print_case_list(titles[outcome] + part, cases)
        example = cases[0] if cases else example
    print_next_steps(summary.run, example)
    if gate:
        print_gate(gate.passed, gate.reason)


def _first_cases(run: Run, outcomes: Iterable[Outcome]) -> dict[Outcome, tuple[list[GradedCase], int]]:
    """A few cases with each outcome, and how many there are. A case's attempts lie together."""
    listed: dict[Outcome, list[GradedCase]] = {outcome: [] for outcome in outcomes}
    counts = dict.fromkeys(listed, 0)
    last_ids: dict[Outcome, str] = {}
    for graded in run.cases:
        if (outcome := graded.verdict.outcome) in listed and last_ids.get(outcome) != graded.case.id:
            last_ids[outcome] = graded.case.id
            counts[outcome] += 1
            if counts[outcome] <= _CASES_LISTED:
                listed[outcome].append(graded)
    return {outcome: (cases, counts[outcome]) for outcome, cases in listed.items()}
