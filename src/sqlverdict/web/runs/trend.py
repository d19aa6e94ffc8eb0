"""Where each run stands in the chart of accuracy over time."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlverdict.evals.statistics import Rate
from sqlverdict.web.runs.history import Entry


class Point(NamedTuple):
    entry: Entry
    x: float
    """From 0 to 1."""
    accuracy: Rate
    strict: Rate


def trend(newest_first: Sequence[Entry]) -> list[Point]:
    """The finished runs that measured something, the oldest first."""
    rated = [
        (entry, tally.accuracy, tally.strict_accuracy)
        for entry in reversed(newest_first)
        if entry.is_finished and (tally := entry.tally) and tally.accuracy and tally.strict_accuracy
    ]
    return [Point(entry, (i + 0.5) / len(rated), a, b) for i, (entry, a, b) in enumerate(rated)]
