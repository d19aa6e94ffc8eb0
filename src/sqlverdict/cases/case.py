"""A case, and the suite that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqlverdict.cases.expectation import Expectation


@dataclass(frozen=True, kw_only=True, slots=True)
class Case:
    """A question with what is expected of its answer."""

    id: str
    question: str | None = None
    references: tuple[str, ...] = ()
    """Any one of these is a right answer. A case with none, and no `expect`, is broken."""
    expect: Expectation | None = None
    """Beside references it is a stored answer, which is stale if they no longer give it."""
    sql: str | None = None
    """A candidate stored with the case. A prediction overrides it, and so does a solver's answer."""
    saved: str | None = None
    """The name of the saved question that `sql` comes from."""
    tables: tuple[str, ...] = ()
    """All that a solver may see and a candidate may use. Empty allows every table."""
    db_id: str | None = None
    category: str | None = None
    context: str | None = None
    """Knowledge that a solver may use, such as BIRD's evidence."""
    tags: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False)
    """Where the case starts in a YAML suite."""

    @property
    def is_inline(self) -> bool:
        """True if the case tests its own SQL, and has nothing to ask a solver."""
        return self.sql is not None and not self.question


@dataclass(frozen=True, kw_only=True, slots=True)
class Suite:
    """The cases of one file, with the settings that the file gives them."""

    path: Path
    cases: Sequence[Case]
    """A tuple, unless there are so many that they are kept on disk."""
    db: str | None = field(default=None, repr=False)
    """A URL, which may hold a password, or a path already resolved against the file's folder."""
    context: str | None = None
    tables: tuple[str, ...] = ()
    """As the file lists them. The loader hands them to each case that has none of its own."""
    tables_line: int | None = field(default=None, compare=False)
