"""The evidence that two queries agree on every database."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sqlverdict.compare.display import indented


@dataclass(frozen=True, kw_only=True)
class Proof:
    """Both queries have one normal form, on every database that obeys `keys`."""

    keys: tuple[str, ...] = ()
    """The declared facts that the proof uses, in words."""

    def __str__(self) -> str:
        return "\n".join(indented("The proof relies on:", self.keys)) if self.keys else ""

    def to_dict(self) -> dict[str, Any]:
        return {"keys": list(self.keys)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Proof:
        return cls(keys=tuple(data["keys"]))
