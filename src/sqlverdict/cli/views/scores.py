"""The mean scores of a run."""

from typing import Any

from sqlverdict.cli.terminal import draw, say_wrapped
from sqlverdict.cli.views.layout import heading, plain_table
from sqlverdict.markup.text import counted
from sqlverdict.metrics.registry import METRICS, SUMMARY_SCORES
from sqlverdict.metrics.results import shown


def print_scores(summary: dict[str, Any]) -> None:
    heading("Scores")
    table = plain_table("<>>", "", "mean", "cases")
    names = (*SUMMARY_SCORES, *METRICS)
    for name in names:
        if summary[name] is not None:
            table.add_row(name, shown(summary[name]), f"{summary['measured'][name]:,}")
    draw(table)
    say_wrapped("Verdicts: " + ", ".join(f"{count:,} {name}" for name, count in summary["verdicts"].items()))
    if missing := [name for name in names if summary[name] is None]:
        say_wrapped(f"Not measured: {', '.join(missing)}", "dim")
    if failures := summary["judge_failures"]:
        say_wrapped(f"The judge gave no mark {counted(failures, 'time')}. The run has each reason.", "yellow")
