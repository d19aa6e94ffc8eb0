"""What queries are judged in: a database, a schema, or both."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sqlverdict.engines import Engine, connect
from sqlverdict.engines.connector import EngineHolder
from sqlverdict.engines.warehouses import Warehouse
from sqlverdict.errors import InputError, QueryError
from sqlverdict.facts.profile import Profile, ProfileCache
from sqlverdict.facts.unenforced import WarehouseProfile
from sqlverdict.limits import Limits
from sqlverdict.schema import Schema, read_ddl
from sqlverdict.sql.dialects import dialect_name


@dataclass(slots=True)
class _Known:
    """What has been read from one database. It outlives a connection to a file that has not changed."""

    schema: Schema | None = None
    profile: ProfileCache = field(default_factory=ProfileCache)
    unlisted: set[str] = field(default_factory=set)
    """Names that the database knows and its catalog does not list, such as rowid."""


_OF_ENGINES: WeakKeyDictionary[Engine, _Known] = WeakKeyDictionary()


@lru_cache(maxsize=32)
def _of_file(stamp: tuple[object, ...]) -> _Known:
    return _Known()


_read_ddl = lru_cache(maxsize=32)(read_ddl)


class Setting:
    def __init__(self, dialect: str, engine: Engine | None, given: Schema | None, known: _Known) -> None:
        self.dialect, self.engine, self._given, self._known = dialect, engine, given, known

    def schema(self) -> Schema | None:
        """The schema that was given, else the database's. None if there is neither, or it cannot be read."""
        if self._given is None and self._known.schema is None and self.engine is not None:
            with suppress(QueryError):
                self._known.schema = self.engine.schema()
        return self._given or self._known.schema

    def catch_up(self, names: set[str]) -> bool:
        """The database knows these names and the schema does not. True if it has them when read again."""
        if self._given or self.engine is None or names <= self._known.unlisted:
            return False
        self.engine._forget_schema()
        try:
            schema = self.engine.schema()
        except QueryError:
            return False
        listed = {table.name.lower() for table in schema.tables}
        listed |= {column.name.lower() for table in schema.tables for column in table.columns}
        self._known.unlisted |= names - listed
        if names.isdisjoint(listed):
            return False
        self._known.schema, self._known.profile = schema, ProfileCache()
        return True

    def profile(self) -> Profile | None:
        schema = self.engine and self.schema()
        if schema and isinstance(self.engine, Warehouse):
            return WarehouseProfile(self.engine, schema, self._known.profile)
        return Profile(self.engine, schema, self._known.profile) if self.engine and schema else None


@contextmanager
def open_setting(
    db: Any, schema: Schema | str | None, dialect: str | None, limits: Limits | None = None
) -> Iterator[Setting]:
    """Opens `db` if it is not an Engine yet, and then closes it again."""
    db = db.engine if isinstance(db, EngineHolder) else db
    if db is None:
        name = schema.dialect if dialect is None and isinstance(schema, Schema) else dialect_name(dialect)
        yield Setting(name, None, _as_schema(schema, name), _Known())
    elif isinstance(db, Engine):
        known = _OF_ENGINES.get(db) or _OF_ENGINES.setdefault(db, _Known())
        yield Setting(db.dialect, db, _as_schema(schema, db.dialect), known)
    else:
        with connect(db, dialect=dialect, limits=limits) as engine:
            stamp = _file_stamp(db)
            yield Setting(
                engine.dialect,
                engine,
                _as_schema(schema, engine.dialect),
                _of_file(stamp) if stamp else _Known(),
            )


def _as_schema(schema: Schema | str | None, dialect: str) -> Schema | None:
    if isinstance(schema, str):
        return _read_ddl(schema, dialect)
    if schema is not None and not isinstance(schema, Schema):
        raise InputError(f"schema must be a Schema or DDL text, not {type(schema).__name__}")
    return schema


def _file_stamp(target: Any) -> tuple[object, ...] | None:
    """Changes whenever the database does. None if the target is no file."""
    try:
        path = Path(target).resolve(strict=True)
        if path.is_dir():  # editing a file in it leaves no trace on it
            return None
        logs = [log for suffix in ("-wal", ".wal") if (log := path.with_name(path.name + suffix)).exists()]
        stats = [status for each in (path, *logs) if (status := each.stat()).st_size]
    except (OSError, TypeError, ValueError):
        return None
    return (path, *((status.st_ino, status.st_size, status.st_mtime_ns) for status in stats))
