"""What a run's answers took: tokens, money and time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median
from typing import Any

from sqlverdict.evals.run import GradedCase, Source


@dataclass(frozen=True, kw_only=True, slots=True)
class Spending:
    """Totals over the calls that reported each figure, and None where none did."""

    calls: int
    cached: int
    """Calls that the cache answered. They count with the figures of the call that was paid for."""
    priced: int
    """Calls that reported a cost."""
    prompt_tokens: int | None
    completion_tokens: int | None
    cost_usd: float | None
    median_latency_seconds: float | None
    p95_latency_seconds: float | None


def spending_of(cases: Iterable[GradedCase]) -> Spending | None:
    outputs = [graded.output for graded in cases if graded.source is Source.SOLVER and graded.output]
    if not outputs:
        return None

    def reported(name: str) -> list[Any]:
        return [value for output in outputs if (value := getattr(output, name)) is not None]

    def total(name: str) -> Any:
        return sum(values) if (values := reported(name)) else None

    # A refusal comes back quickly, and would flatter the solver.
    answered = (output for output in outputs if not (output.error and output.error.is_provider_failure))
    latencies = sorted(output.latency_seconds for output in answered if output.latency_seconds is not None)
    return Spending(
        calls=len(outputs),
        cached=sum(output.metadata.get("cached") is True for output in outputs),
        priced=len(reported("cost_usd")),
        prompt_tokens=total("prompt_tokens"),
        completion_tokens=total("completion_tokens"),
        cost_usd=total("cost_usd"),
        median_latency_seconds=median(latencies) if latencies else None,
        p95_latency_seconds=latencies[math.ceil(0.95 * len(latencies)) - 1] if latencies else None,
    )
