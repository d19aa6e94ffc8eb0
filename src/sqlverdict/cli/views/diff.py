"""The report on one pair of queries, and the ranking of a batch."""

from collections import Counter
from itertools import islice
from textwrap import indent

from rich.text import Text

from sqlverdict.cli.terminal import draw, say, say_json_listing
from sqlverdict.cli.views.layout import heading, plain_table
from sqlverdict.equivalence.diff.report import DifferenceSeverity, EquivalenceReport, EquivalenceVerdict
from sqlverdict.files.spill import SpillList
from sqlverdict.markup.text import counted, one_line
from sqlverdict.migration.batch import Batch, is_unfinished

_PAIRS_LISTED = 20
_STYLES = dict(zip(EquivalenceVerdict, ("red", "yellow", "cyan", "green"), strict=True))


def print_report(report: EquivalenceReport, *, with_queries: bool) -> None:
    verdict, _, evidence = report.summary().partition("\n")
    say(verdict, f"bold {_STYLES[report.verdict]}")
    say(evidence)
    if with_queries:
        heading(f"Old query ({report.old_dialect})")
        say(indent(report.old_sql.strip() or "(empty)", "  "))
        heading(f"New query ({report.new_dialect})")
        say(indent(report.new_sql.strip() or "(empty)", "  "))


def print_batch(batch: Batch) -> None:
    say(counted(len(batch.reports), "pair"), "bold")
    counts = plain_table("<><")
    unfinished = sum(map(is_unfinished, batch.reports.values()))
    for verdict, count in _counts(batch).items():
        has_unfinished = unfinished and verdict is EquivalenceVerdict.LIKELY_NOT_EQUIVALENT
        remark = f"of which {unfinished:,} could not be compared" if has_unfinished else ""
        counts.add_row(Text(verdict.value, _STYLES[verdict]), f"{count:,}", remark)
    draw(counts)

    risky = SpillList((id, report) for id, report in batch.reports.items() if not report or _warnings(report))
    if risky:
        heading("Riskiest first" + f" ({_PAIRS_LISTED} of {len(risky):,})" * (len(risky) > _PAIRS_LISTED))
        table = plain_table("<<<")
        for id, report in islice(risky, _PAIRS_LISTED):
            first, *others = _warnings(report) or [report.reason]
            more = f" (and {len(others)} more)" if others else ""
            table.add_row(
                one_line(id, 60), Text(report.verdict.value, _STYLES[report.verdict]), one_line(first) + more
            )
        draw(table)
    say()
    say(f"Every pair, riskiest first:  {batch.path}")
    say("One pair with its evidence:  the same command with --id ID")


def print_batch_json(batch: Batch) -> None:
    pairs = (
        {
            "id": id,
            "verdict": report.verdict.value,
            "reason": report.reason,
            "differences": [each.to_dict() for each in report.differences],
        }
        for id, report in batch.reports.items()
    )
    counts = {verdict.value: count for verdict, count in _counts(batch).items()}
    say_json_listing({"log": str(batch.path), "counts": counts}, "pairs", pairs)


def _counts(batch: Batch) -> dict[EquivalenceVerdict, int]:
    counts = Counter(report.verdict for report in batch.reports.values())
    return {verdict: counts[verdict] for verdict in EquivalenceVerdict}


def _warnings(report: EquivalenceReport) -> list[str]:
    return [each.message for each in report.differences if each.severity is not DifferenceSeverity.MINOR]
