"""What an agent sends and sees."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from sqlverdict.env.reward import Breakdown


class _Model:
    def model_dump(self) -> dict[str, Any]:
        """As strict JSON values."""
        data: dict[str, Any] = asdict(self)  # type: ignore[call-overload]
        return data


@dataclass(frozen=True)
class Action(_Model):
    sql: str
    explanation: str | None = None
    """For the agent's own use. It never affects the reward."""


@dataclass(frozen=True, kw_only=True)
class QueryResult:
    """The first rows of the agent's query, on the visible database."""

    columns: list[str] = field(default_factory=list)
    rows: list[list[Any]] = field(default_factory=list)
    row_count: int = 0
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class QueryPlan:
    """From EXPLAIN QUERY PLAN, and from the run on the visible database."""

    estimated_cost: float
    """Thousands of engine steps."""
    seq_scans: int
    index_scans: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """The visible database, as the agent is shown it."""

    schema: list[dict[str, Any]]
    sample_data: dict[str, list[dict[str, Any]]]


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """All that a step tells the agent."""

    breakdown: Breakdown
    feedback: str
    result: QueryResult
    plan: QueryPlan | None = None

    @classmethod
    def of_failure(cls, reason: str) -> "Assessment":
        return cls(breakdown=Breakdown(), feedback=reason, result=QueryResult(error=reason))


@dataclass(frozen=True, kw_only=True)
class Observation(_Model):
    task_id: str
    task_name: str
    difficulty: str | None
    description: str
    schema: list[dict[str, Any]]
    sample_data: dict[str, list[dict[str, Any]]]
    objective: str
    required_columns: list[str]
    slow_sql: str | None
    constraints: list[str]
    hints: list[str]
    step_count: int
    max_steps: int
    last_sql: str | None
    last_result: QueryResult | None
    last_plan: QueryPlan | None
    last_reward: float | None
    reward_breakdown: Breakdown | None
    feedback: str | None
    done: bool


@dataclass(frozen=True, kw_only=True)
class State(_Model):
    episode_id: str | None = None
    task_id: str | None = None
    seed: int = 0
    step_count: int = 0
    max_steps: int = 0
    best_reward: float = 0.0
    done: bool = False


class StepResult(NamedTuple):
    observation: Observation
    reward: float
    done: bool
