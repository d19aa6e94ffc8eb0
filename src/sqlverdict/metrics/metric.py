"""What a metric is, and what measuring one can give."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlverdict.errors import SqlVerdictError

if TYPE_CHECKING:
    from sqlverdict.metrics.evidence import Evidence


class MetricKind(StrEnum):
    DETERMINISTIC = "deterministic"
    JUDGED = "judged"
    TIMED = "timed"


class NotMeasuredError(SqlVerdictError):
    """A metric cannot be measured. The message says why."""


@dataclass(frozen=True, slots=True)
class Reading:
    value: float | None
    details: dict[str, Any] = field(default_factory=dict)
    vetoes: bool = False
    """The metric's dimension fails, whatever the others in it say."""

    @classmethod
    def missing(cls, reason: str, /, **details: Any) -> Reading:
        return cls(None, {"not_measured": reason, **details})


@dataclass(frozen=True, slots=True)
class Ask:
    """A question for the judge, who gives a mark from 0 to 1."""

    label: str
    """What the reply calls the mark."""
    criterion: str
    texts: Mapping[str, str | None]
    aspects: tuple[str, ...] = ()
    """Further marks, for the details."""
    ceiling: float | None = None
    """The most that the evidence allows. It stands alone if the judge gives no mark."""
    details: dict[str, Any] = field(default_factory=dict)


class Blend(NamedTuple):
    """A weighted mean of metrics that come earlier in the registry."""

    weights: Mapping[str, float]
    ceiling: float = 1.0


Measured = Reading | Ask | Blend | float | None
Measure = Callable[["Evidence"], Measured]


@dataclass(frozen=True, kw_only=True, slots=True)
class Metric:
    name: str
    family: str
    kind: MetricKind
    inputs: tuple[str, ...]
    about: str
    measure: Measure
    is_score: bool = True
    """From 0 to 1, and higher is better. False for a raw measurement, which cannot be weighted."""


class Family(list[Metric]):
    """Collects the metrics of one file. A function gives its metric its name, and its docstring."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def metric(
        self, inputs: str, kind: MetricKind = MetricKind.DETERMINISTIC, *, is_score: bool = True
    ) -> Callable[[Measure], Measure]:
        def add(measure: Measure) -> Measure:
            self.append(
                Metric(
                    name=measure.__name__,
                    family=self.name,
                    kind=kind,
                    inputs=tuple(inputs.split()),
                    about=" ".join((measure.__doc__ or "").split()),
                    measure=measure,
                    is_score=is_score,
                )
            )
            return measure

        return add


def less_penalties(penalties: Mapping[str, float]) -> Reading:
    """One, less what each issue costs."""
    found = {issue: cost for issue, cost in penalties.items() if cost}
    return Reading(max(0.0, 1 - sum(found.values())), {"issues": list(found)})


def share(part: float, whole: float) -> float:
    """All of nothing is there."""
    return part / whole if whole else 1.0
