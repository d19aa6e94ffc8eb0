"""What `grade` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sqlverdict.cases import Basis, Outcome


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """The outcome of holding a candidate against its reference, with the evidence."""

    outcome: Outcome
    reason: str
    basis: Basis | None = None
    """None where nothing could be measured."""

    @property
    def passed(self) -> bool:
        """True for `pass` and `fragile`: what accuracy counts."""
        return self.outcome in (Outcome.PASS, Outcome.FRAGILE)

    def to_dict(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome.value,
            "basis": self.basis and self.basis.value,
            "reason": self.reason,
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Verdict:
        basis = Basis(data["basis"]) if data.get("basis") else None
        return cls(outcome=Outcome(data["outcome"]), basis=basis, reason=data["reason"])
