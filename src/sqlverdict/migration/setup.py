"""What all pairs are compared on, and how. Mistakes that affect every pair are found here, up front."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlverdict.cases import Case, Suite
from sqlverdict.compare.rules import rule_for
from sqlverdict.errors import InputError
from sqlverdict.evals.settings import Settings
from sqlverdict.evals.sources import Sources, find_sources
from sqlverdict.limits import Limits
from sqlverdict.migration.manifest import Pair
from sqlverdict.sql.dialects import DEFAULT_DIALECT


@dataclass(frozen=True, kw_only=True)
class Setup:
    old: Sources
    new: Sources
    """The same as `old`, unless there are two databases."""
    declared: Sources
    """Holds the schemas that were given."""
    compare: str
    sample_rows: int | None
    seed: int
    limits: Limits

    @classmethod
    def of(
        cls,
        pairs: Sequence[Pair],
        *,
        db: str | None,
        new_db: str | None,
        schema: Path | None,
        compare: str,
        sample_rows: int | None,
        seed: int,
        limits: Limits,
    ) -> Setup:
        rule_for(compare)
        if sample_rows is not None and sample_rows < 1:
            raise InputError(f"--sample-rows must be at least 1, not {sample_rows}")
        db_ids = dict.fromkeys(pair.db_id for pair in pairs)
        suite = Suite(path=Path(), cases=tuple(Case(id=str(db_id), db_id=db_id) for db_id in db_ids))
        db = new_db if db is None else db
        old = Sources() if db is None else find_sources(suite, db, None, Settings(limits=limits))
        new = old if new_db in (None, db) else find_sources(suite, new_db, None, Settings(limits=limits))
        dialect = next((pair.old_dialect for pair in pairs if pair.old_dialect), old.dialect)
        declared = find_sources(suite, None, schema, Settings(dialect=dialect)) if schema else Sources()
        return cls(
            old=old,
            new=new,
            declared=declared,
            compare=compare,
            sample_rows=sample_rows,
            seed=seed,
            limits=limits,
        )

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys((*self.old.warnings, *self.new.warnings)))

    def obstacle(self, pair: Pair) -> str | None:
        """Why the pair cannot be compared on what the user asked for."""
        for sources in (self.old, self.new):
            if sources.outage:
                return f"the database is unavailable: {sources.outage}"
            if sources.label and pair.db_id not in sources.targets:
                return _lacks(f"the folder {sources.label}", "database", pair)
        if self.declared.schema_path and not self.old.label and pair.db_id not in self.declared.schemas:
            return _lacks("the schema file", "schema", pair)
        return None

    def dialects(self, pair: Pair) -> tuple[str, str]:
        path, schema = self.declared.schema_path, next(iter(self.declared.schemas.values()), None)
        names_its_dialect = path and path.suffix.lower() == ".json"
        default = schema.dialect if schema and names_its_dialect else DEFAULT_DIALECT
        return (
            pair.old_dialect or self.old.dialect or default,
            pair.new_dialect or self.new.dialect or default,
        )


def _lacks(place: str, what: str, pair: Pair) -> str:
    if pair.db_id is None:
        return f"the pair has no db_id to choose its {what}"
    return f"the pair's {what} is missing: {place} has no {pair.db_id!r}"
