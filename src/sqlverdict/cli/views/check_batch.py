"""The queries of a batch that were stopped, worst first."""

import heapq
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from sqlverdict.checks.flag import SERIOUS
from sqlverdict.cli.terminal import draw, say
from sqlverdict.cli.views.flags import DECISION_STYLES
from sqlverdict.cli.views.layout import heading, plain_table
from sqlverdict.markup.text import one_line
from sqlverdict.verification.report import Report

_MAX_LISTED = 20


def print_worst(stopped: Sequence[tuple[str, Report]], out: Path | None) -> None:
    if not stopped:
        return
    worst = heapq.nsmallest(
        _MAX_LISTED, stopped, key=lambda pair: (not pair[1].has_blocking(), pair[1].confidence)
    )
    heading("Queries stopped, by check")
    table = plain_table("<>")
    names = (
        name for _, report in stopped for name in {f.check for f in report.flags if f.severity in SERIOUS}
    )
    for name, count in sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])):
        table.add_row(name, f"{count:,}")
    draw(table)
    heading("Worst first" if len(stopped) <= _MAX_LISTED else f"The worst {_MAX_LISTED} of {len(stopped):,}")
    for id, report in worst:
        flag = report.flags[0]
        say(f"  {one_line(id, 60)}: {report.decision}, {flag.check}", DECISION_STYLES[report.decision])
        say(f"    {one_line(flag.message)}" + (f" ({one_line(flag.evidence)})" if flag.evidence else ""))
    say()
    say(f"Every report is in {out}" if out else "For every report in full, add --json or --out FILE")
