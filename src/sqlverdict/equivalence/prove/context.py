"""What one attempt at a proof may spend, and which declared constraints it may rely on."""

from __future__ import annotations

from collections.abc import Callable

from sqlverdict.equivalence.prove.terms import Relation, all_parts
from sqlverdict.facts.declared import Constraint
from sqlverdict.schema import Schema

MAX_STEPS = 40_000


class NoProofError(Exception):
    """The prover abstains."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise NoProofError(reason)


class Context:
    def __init__(
        self, dialect: str, schema: Schema | None, allows: Callable[[Constraint], bool] = lambda _: False
    ) -> None:
        self.dialect, self.schema, self._allows = dialect, schema, allows
        self.is_sqlite = dialect == "sqlite"
        self.asked: dict[Constraint, bool] = {}
        self._steps = self._last_id = 0

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        require(self._steps <= MAX_STEPS, "too much work")

    def spend_on(self, relation: Relation) -> None:
        """A step for each part. It stops midway through one that copying has made enormous."""
        for _ in all_parts(relation):
            self.spend()

    def relies_on(self, constraint: Constraint) -> bool:
        """May this declared constraint be used? If so, the proof lists it."""
        if constraint not in self.asked:
            self.asked[constraint] = self._allows(constraint)
        return self.asked[constraint]

    @property
    def used(self) -> list[Constraint]:
        return [constraint for constraint, is_allowed in self.asked.items() if is_allowed]

    def new_source_id(self) -> int:
        """Negative, so that it is none of those that reading gave out."""
        self._last_id -= 1
        return self._last_id
