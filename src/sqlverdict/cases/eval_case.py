"""A case as a solver sees it."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True, slots=True)
class EvalCase:
    """A question, with all that may be known in answering it."""

    id: str
    input: str
    """The question."""
    dialect: str | None = None
    schema: str | None = None
    """CREATE statements for the tables that the answer may use."""
    context: str | None = None
    """The suite's context, then the case's."""
    db_id: str | None = None
    attempt: int = 1
    """Counts from 1 when a case is repeated."""
    metadata: dict[str, Any] = field(default_factory=dict)
    # How a test holds the answer to account. The runner sets none of these, so no solver can peek.
    expected: Any = None
    platform: Any = field(default=None, repr=False)
    """The database: anything that `connect` takes."""
    comparison: Any = None
    cost_budget: Any = None

    @property
    def question(self) -> str:
        return self.input
