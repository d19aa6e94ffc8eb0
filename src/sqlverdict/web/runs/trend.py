"""Where each run stands in the chart of accuracy over time."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlverdict.evals.statistics import Rate
from sqlverdict.web.runs.history import Entry

_MARGIN = 0.05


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
    step = (1 - 2 * _MARGIN) / max(1, len(rated) - 1)
    return [Point(entry, _MARGIN + i * step, a, b) for i, (entry, a, b) in enumerate(rated)]
