"""What each case of a run is graded on. Mistakes that affect the whole run are found here, up front."""

import warnings
from dataclasses import dataclass, field
from os import PathLike, fspath
from pathlib import Path

from sqlverdict.cases import Case, Outcome, Suite
from sqlverdict.compare.rules import rule_for
from sqlverdict.engines import Engine, connect, redact
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import DatabaseUnavailableError, InputError, WritableAccountWarning
from sqlverdict.evals.database_folder import find_database, is_database_folder, with_variants
from sqlverdict.evals.reasons import unavailable, verdict_because
from sqlverdict.evals.settings import Settings
from sqlverdict.schema import Schema, load_schemas
from sqlverdict.sql.dialects import dialect_name


@dataclass(kw_only=True)
class Sources:
    """The databases and schemas of a run, by `db_id`."""

    label: str | None = None
    """Names the database or the folder. Never holds a password."""
    targets: dict[str | None, tuple[str, ...]] = field(default_factory=dict)
    """Paths or URLs. A candidate must match on all of its case's."""
    engine: Engine | None = None
    """The caller's own."""
    in_process: bool = False
    """No worker can reach the database: it is the caller's engine, or a DuckDB file that it holds open."""
    schemas: dict[str | None, Schema] = field(default_factory=dict)
    schema_path: Path | None = None
    dialect: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    outage: str | None = None
    """Why the database cannot be reached."""

    def obstacle(self, case: Case) -> Verdict | None:
        """The verdict of a case that cannot be graded."""
        if not case.references and case.expect is None:
            return verdict_because(Outcome.BROKEN, "The case has no reference")
        if not self.engine and case.db_id not in (self.targets if self.label else self.schemas):
            what, place = ("database", "folder") if self.label else ("schema", "schema file")
            if case.db_id is None:
                return verdict_because(Outcome.BROKEN, f"The case has no db_id to choose its {what}")
            return verdict_because(Outcome.BROKEN, f"The {place} has no {what} {case.db_id!r}")
        return None if self.outage is None else unavailable(self.outage)

    def every_target(self) -> list[str]:
        return list(dict.fromkeys(target for targets in self.targets.values() for target in targets))

    def learn_from(self, engine: Engine) -> None:
        self.dialect = engine.dialect
        self.versions[engine.dialect] = engine.version
        self.warnings += engine.warnings


def find_sources(
    suite: Suite, db: str | PathLike[str] | Engine | None, schema: Path | None, settings: Settings
) -> Sources:
    db = suite.db if db is None else db
    db_ids = list(dict.fromkeys(case.db_id for case in suite.cases))
    if isinstance(db, Engine):
        sources = Sources(label=db.label, engine=db, in_process=True)
        sources.learn_from(db)
    elif db is None:
        if schema is None:
            raise InputError("there is nothing to grade on: give a database (--db) or a schema (--schema)")
        if not settings.search:
            raise InputError("on a schema alone only the search can decide: drop --no-search, or give --db")
        sources = Sources()
    elif not fspath(db).strip():
        raise InputError("the database (--db) is an empty text. Is a variable not set?")
    elif is_database_folder(db):
        sources = _in_folder(Path(db).expanduser(), db_ids, settings)
    else:
        sources = _on_one_database(fspath(db), db_ids, settings)
    if settings.dialect and sources.dialect and dialect_name(settings.dialect) != sources.dialect:
        sources.warnings.append(
            f"queries run as {sources.dialect}, the database's dialect, not {settings.dialect}"
        )
    if schema is not None:
        _add_schemas(sources, schema, db_ids, settings.dialect or sources.dialect)
    return sources


def _on_one_database(target: str, db_ids: list[str | None], settings: Settings) -> Sources:
    sources = Sources(label=redact(target), targets=dict.fromkeys(db_ids, (target,)))
    try:
        engine = _probe(target, sources, settings)
    except DatabaseUnavailableError as error:
        sources.outage = str(error)
    else:
        sources.in_process = _is_held_by_this_process(engine)
    if (named := sum(db_id is not None for db_id in db_ids)) > 1:
        sources.warnings.append(f"the cases name {named} databases, but all are graded on {sources.label}")
    return sources


def _is_held_by_this_process(engine: Engine) -> bool:
    if engine.dialect != "duckdb":
        return False
    from sqlverdict.engines.duckdb import BorrowedDuckDBEngine

    return isinstance(engine, BorrowedDuckDBEngine)


def _in_folder(folder: Path, db_ids: list[str | None], settings: Settings) -> Sources:
    named = [db_id for db_id in db_ids if db_id]
    if not named:
        raise InputError("this is a folder, but no case has a db_id to choose a database in it", path=folder)
    found = {db_id: path for db_id in named if (path := find_database(folder, db_id))}
    if not found:
        example = f"{named[0]}/{named[0]}.sqlite"
        raise InputError(f"this folder has none of the cases' databases, such as {example}", path=folder)
    sources = Sources(label=str(folder))
    every_variant = rule_for(settings.compare).name == "spider"
    for db_id, path in found.items():
        sources.targets[db_id] = tuple(map(str, with_variants(path, folder) if every_variant else [path]))

    # One file of each kind is enough to learn the engines. A single bad file breaks only its own cases.
    errors: list[InputError] = []
    probed: set[str] = set()
    for path in found.values():
        if path.suffix not in probed:
            try:
                _probe(str(path), sources, settings)
                probed.add(path.suffix)
            except InputError as error:
                errors.append(error)
            except DatabaseUnavailableError:
                pass
    if len(errors) == len(found):
        raise errors[0]
    return sources


def _probe(target: str, sources: Sources, settings: Settings) -> Engine:
    with (
        warnings.catch_warnings(action="ignore", category=WritableAccountWarning),  # The run reports it.
        connect(target, dialect=settings.dialect, limits=settings.limits) as engine,
    ):
        sources.learn_from(engine)
    return engine


def _add_schemas(sources: Sources, path: Path, db_ids: list[str | None], dialect: str | None) -> None:
    loaded = load_schemas(path, dialect)
    sources.schema_path = path
    if isinstance(loaded, Schema):
        sources.schemas = dict.fromkeys(db_ids, loaded)
        return
    sources.schemas = {db_id: loaded[db_id] for db_id in db_ids if db_id is not None and db_id in loaded}
    if None in db_ids and len(loaded) == 1:
        (sources.schemas[None],) = loaded.values()
    if not sources.schemas:
        raise InputError("no case has the db_id of a schema in this file", path=path)
