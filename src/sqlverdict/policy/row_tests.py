"""An invariant's conditions, tied to the columns of one result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlverdict.policy.invariant import Evaluator, parse_invariant


@dataclass(frozen=True, slots=True)
class RowTest:
    evaluate: Evaluator
    positions: dict[str, int]

    def first_false(self, rows: Sequence[Sequence[Any]]) -> int | None:
        """As with a CHECK constraint, NULL is no violation."""
        evaluate = self.evaluate
        return next((index for index, row in enumerate(rows) if evaluate(row) is False), None)


def row_tests(invariant: str, columns: Sequence[str]) -> list[RowTest]:
    """One for each condition whose columns are all there. Repeated names are paired off in order."""
    places: dict[str, list[int]] = {}
    for position, name in enumerate(columns):
        places.setdefault(name.lower(), []).append(position)
    tests = []
    for condition in parse_invariant(invariant):
        if all(name in places for name in condition.columns):
            for turn in range(max(len(places[name]) for name in condition.columns)):
                positions = {
                    name: places[name][min(turn, len(places[name]) - 1)] for name in condition.columns
                }
                tests.append(RowTest(condition.evaluator(positions), positions))
    return tests


def missing_columns(invariant: str, columns: Sequence[str]) -> list[str]:
    """What the result lacks for the conditions of which it has some columns."""
    names = {name.lower() for name in columns}
    touched = [each for each in parse_invariant(invariant) if not names.isdisjoint(each.columns)]
    return list(dict.fromkeys(name for each in touched for name in each.columns if name not in names))
