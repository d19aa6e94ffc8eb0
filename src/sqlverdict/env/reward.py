"""The reward's four components, and how they add up."""

from dataclasses import dataclass

_COLUMNS, _CORRECTNESS, _ORDERING, _EFFICIENCY = 0.25, 0.40, 0.10, 0.25
MOST_IF_WRONG = 0.5
MOST_CORRECTNESS_IF_WRONG = 0.9
_MARGIN = 1.25
_SPARE_STEPS = 200


@dataclass(frozen=True, kw_only=True, slots=True)
class Breakdown:
    """Each component runs from 0 to 1."""

    columns: float = 0.0
    correctness: float = 0.0
    ordering: float = 0.0
    efficiency: float = 0.0

    @property
    def reward(self) -> float:
        earned = _COLUMNS * self.columns + _CORRECTNESS * self.correctness + _ORDERING * self.ordering
        if self.correctness < 1:
            return round(earned * MOST_IF_WRONG / (1 - _EFFICIENCY), 4)
        return round(earned + _EFFICIENCY * self.efficiency, 4)


def efficiency(steps: int, reference_steps: int, *, scans_more: bool) -> float:
    """Full for work near the reference's, then falling in proportion.

    The margin lets a rewording of the best query score as it does. A plan that reads a whole table which
    the reference's does not is no rewording, and gets none.
    """
    allowed = reference_steps * (1 if scans_more else _MARGIN) + _SPARE_STEPS
    return 1.0 if steps <= allowed else min(round(allowed / steps, 3), 0.999)
