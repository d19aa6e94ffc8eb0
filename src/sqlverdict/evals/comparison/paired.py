"""Statistics of two systems measured on the same cases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

from sqlverdict.evals.statistics import ALPHA, Z

CHANGES_NEEDED = math.floor(math.log2(2 / ALPHA)) + 1
"""With fewer changed cases, even all of them going one way would be no surprise."""

_NEGLIGIBLE = 1e-300


class Conclusion(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    NO_SIGNIFICANT_DIFFERENCE = "no_significant_difference"
    TOO_FEW_CASES = "too_few_cases"


@dataclass(frozen=True)
class PairedRates:
    passes: tuple[tuple[int, int], ...]
    """For each case, at least one: how many of its attempts passed in A, and how many in B."""
    attempts: int = 1

    @property
    def a(self) -> float:
        return sum(a for a, _ in self.passes) / self._answers

    @property
    def b(self) -> float:
        return sum(b for _, b in self.passes) / self._answers

    @property
    def difference(self) -> float:
        return sum(self._changes) / self._answers

    @property
    def fixed(self) -> int:
        return sum(change > 0 for change in self._changes)

    @property
    def regressed(self) -> int:
        return sum(change < 0 for change in self._changes)

    @cached_property
    def p_value(self) -> float:
        return sign_flip_test(self._changes)

    @property
    def interval(self) -> tuple[float, float]:
        """Bonett and Price's: Wald's, after adding one case that is fixed and one that regresses."""
        shares, cases = [1, -1, *(change / self.attempts for change in self._changes)], len(self.passes) + 2
        mean = math.fsum(shares) / cases
        margin = Z * math.sqrt((math.fsum(share**2 for share in shares) / cases - mean**2) / cases)
        low, high = max(mean - margin, -1.0), min(mean + margin, 1.0)
        # It is an approximation, and must not rule out zero where the exact test cannot.
        return (low, high) if self.p_value < ALPHA else (min(low, 0.0), max(high, 0.0))

    @property
    def conclusion(self) -> Conclusion:
        if len(self._changes) < CHANGES_NEEDED:
            return Conclusion.TOO_FEW_CASES
        if self.p_value >= ALPHA:
            return Conclusion.NO_SIGNIFICANT_DIFFERENCE
        return Conclusion.BETTER if self.difference > 0 else Conclusion.WORSE

    def to_dict(self) -> dict[str, Any]:
        figures = {name: getattr(self, name) for name in ("a", "b", "difference", "fixed", "regressed")}
        test = {"interval": list(self.interval), "p_value": self.p_value, "conclusion": self.conclusion.value}
        return figures | test

    @property
    def _answers(self) -> int:
        return len(self.passes) * self.attempts

    @cached_property
    def _changes(self) -> list[int]:
        return [b - a for a, b in self.passes if a != b]


def sign_flip_test(changes: Iterable[int]) -> float:
    """The chance of a total so far from zero, were each change as likely to go one way as the other.

    Where every change is 1 or -1, this is McNemar's exact two-sided test.
    """
    changes = list(changes)
    totals = {0: 1.0}
    for size, count in Counter(map(abs, changes)).items():
        steps = _totals_of_coin_flips(count)
        combined: dict[int, float] = defaultdict(float)
        for total, chance in totals.items():
            for step, step_chance in steps.items():
                combined[total + size * step] += chance * step_chance
        totals = combined
    observed = abs(sum(changes))
    return min(1.0, math.fsum(chance for total, chance in totals.items() if abs(total) >= observed))


def _totals_of_coin_flips(count: int) -> dict[int, float]:
    chances, ways, outcomes = {}, 1, 2**count
    for heads in range(count + 1):
        if (chance := ways / outcomes) > _NEGLIGIBLE:
            chances[2 * heads - count] = chance
        ways = ways * (count - heads) // (heads + 1)
    return chances
