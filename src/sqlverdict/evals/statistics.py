"""How sure a measured rate is."""

import math
from dataclasses import dataclass
from statistics import NormalDist

ALPHA = 0.05
"""Of every interval and test."""
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


@dataclass(frozen=True, slots=True)
class Rate:
    passed: int
    total: int
    repeat: int = 1
    """Attempts at one case are not independent, so the interval counts each case once."""

    @property
    def value(self) -> float:
        return self.passed / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, which stays honest for few cases and for rates near 0 or 1."""
        total = self.total / self.repeat
        passed, failed = self.passed / self.repeat, (self.total - self.passed) / self.repeat
        centre = passed + Z**2 / 2
        spread = Z * math.sqrt(passed * failed / total + Z**2 / 4)
        scale = total + Z**2
        return (centre - spread) / scale if passed else 0.0, (centre + spread) / scale if failed else 1.0

    def to_dict(self) -> dict[str, object]:
        return {
            "rate": self.value,
            "passed": self.passed,
            "total": self.total,
            "interval": list(self.interval),
        }
