"""What a query asks of its rows: one row for each table reference, and the conditions between them."""

from __future__ import annotations

from dataclasses import dataclass, field
from random import Random

from sqlverdict.equivalence.search.terms import Cell, Term
from sqlverdict.schema import Table

_CHANCE_TO_LEAVE_OUT = 0.6


@dataclass(frozen=True, slots=True)
class Atom:
    number: int
    """Its place in the pattern's list."""


@dataclass(frozen=True, slots=True)
class AllOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class AnyOf:
    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class OneOf:
    """The sides of a set operation. Those not taken are left out, not denied."""

    parts: tuple[Condition, ...]


@dataclass(frozen=True, slots=True)
class Not:
    part: Condition


@dataclass(frozen=True, slots=True)
class Sometimes:
    """A condition that the query looks at but does not need, such as a CASE's or an outer join's."""

    chance: float
    part: Condition


@dataclass(frozen=True, slots=True)
class Slot:
    """There is a row for this table reference."""

    number: int
    checks: Condition


@dataclass(frozen=True, slots=True)
class Exists:
    part: Condition


Condition = Atom | AllOf | AnyOf | OneOf | Not | Sometimes | Slot | Exists
TRUE = AllOf(())


@dataclass(slots=True)
class Aim:
    """One way to satisfy a pattern, or nearly."""

    slots: list[int] = field(default_factory=list)
    wants: dict[int, bool] = field(default_factory=dict)
    """The truth wanted of each atom that matters."""


@dataclass(eq=False, slots=True)
class Pattern:
    slots: list[Table] = field(default_factory=list)
    atoms: list[Term] = field(default_factory=list)
    condition: Condition = TRUE
    counts: list[int] = field(default_factory=list)
    """Numbers of rows at which the query turns: HAVING thresholds, ranks and LIMITs."""
    totals: list[tuple[Term, int | float]] = field(default_factory=list)
    """Each summed term, with a total that it is compared to."""
    grouped: set[Cell] = field(default_factory=set)
    computed: list[Term] = field(default_factory=list)
    """Outputs and sort keys, which show how a column is used."""

    def aim(self, random: Random) -> Aim:
        aim = Aim()
        _choose(self.condition, True, aim, random)
        return aim


def _choose(condition: Condition, wanted: bool, aim: Aim, random: Random) -> None:
    if type(condition) is Atom:
        aim.wants.setdefault(condition.number, wanted)
    elif type(condition) is Not:
        _choose(condition.part, not wanted, aim, random)
    elif type(condition) is Sometimes:
        if random.random() < condition.chance:
            _choose(condition.part, True, aim, random)
    elif type(condition) is OneOf:
        _choose(random.choice(condition.parts), wanted, aim, random)
    elif type(condition) is Slot:
        if wanted and condition.number not in aim.slots:
            aim.slots.append(condition.number)
            if condition.checks is not TRUE:
                _choose(condition.checks, True, aim, random)
    elif type(condition) is Exists:
        if wanted or random.random() > _CHANCE_TO_LEAVE_OUT:
            known = len(aim.wants)
            _choose(condition.part, True, aim, random)
            if not wanted and (own := list(aim.wants)[known:]):  # a near miss
                aim.wants[random.choice(own)] ^= True
    elif isinstance(condition, AllOf | AnyOf) and condition.parts:
        if (type(condition) is AllOf) is wanted:
            for part in condition.parts:
                _choose(part, wanted, aim, random)
            return
        # One part decides. The others are mostly made to disagree, so that this part alone matters.
        deciding = condition.parts[int(random.random() * len(condition.parts))]
        _choose(deciding, wanted, aim, random)
        for part in condition.parts[:12]:
            if part is not deciding and (roll := random.random()) < 0.65:
                _choose(part, wanted if roll < 0.15 else not wanted, aim, random)
