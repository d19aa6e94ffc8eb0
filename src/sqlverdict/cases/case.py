"""A case, and the suite that holds it."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True, slots=True)
class Case:
    """A question with what is expected of its answer."""

    id: str
    question: str | None = None
    references: tuple[str, ...] = ()
    """Any one of these is a right answer. A case with none is broken."""
    sql: str | None = None
    """A candidate stored with the case. A predictions file overrides it."""
    db_id: str | None = None
    category: str | None = None
    context: str | None = None
    """Knowledge that a solver may use, such as BIRD's evidence."""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True, slots=True)
class Suite:
    """The cases of one file, with the settings that the file gives them."""

    path: Path
    cases: tuple[Case, ...]
    db: str | None = field(default=None, repr=False)
    """A URL, which may hold a password, or a path already resolved against the file's folder."""
    context: str | None = None
