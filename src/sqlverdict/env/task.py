"""A task, and the recipe of a generated database. Both are plain values, which workers take as keys."""

from dataclasses import dataclass, field
from pathlib import Path

from sqlverdict.errors import InputError

DEFAULT_MAX_STEPS = 10


class UnknownTaskError(InputError):
    """No task has this id."""


class BrokenTaskError(InputError):
    """A task's database cannot be read, or its reference does not run. No candidate is to blame."""


@dataclass(frozen=True, slots=True)
class Span:
    """Evenly spaced numbers, or days if `is_date`, which count from the first day of year 1."""

    first: float
    step: float
    count: int
    is_date: bool = False


Values = Span | tuple[str | None, ...] | str
"""A span, a list to draw from, or a text in which {n} is the row's number."""


@dataclass(frozen=True, slots=True)
class TableRecipe:
    name: str
    rows: int
    columns: tuple[tuple[str, Values], ...]


@dataclass(frozen=True, slots=True)
class Recipe:
    ddl: str
    tables: tuple[TableRecipe, ...]
    """Parents before their children."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Task:
    id: str
    name: str
    difficulty: str | None = None
    description: str = ""
    objective: str
    constraints: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    required_columns: tuple[str, ...] = ()
    """If empty, columns may have any names."""
    slow_sql: str | None = None
    """A correct query that the agent is shown, and asked to beat."""
    max_steps: int = DEFAULT_MAX_STEPS
    held_out: bool = False
    tables: tuple[str, ...] = ()
    """All that the agent may see and use. Empty allows every table."""
    references: tuple[str, ...] = field(repr=False)
    database: Recipe | tuple[Path, ...] = field(repr=False)
    """How to generate it; or its file, followed by any hidden ones. Empty if the file is missing."""

    def summary(self) -> dict[str, object]:
        return {
            "task_id": self.id,
            "task_name": self.name,
            "difficulty": self.difficulty,
            "description": self.description,
            "max_steps": self.max_steps,
        }
