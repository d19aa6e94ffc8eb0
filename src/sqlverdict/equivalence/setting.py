"""What two queries are judged in: a database, a schema, or both."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlverdict.engines import Engine, connect
from sqlverdict.limits import Limits
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import dialect_name


@dataclass(frozen=True, slots=True)
class Setting:
    dialect: str
    engine: Engine | None


@contextmanager
def open_setting(
    db: Any, schema: Schema | str | None, dialect: str | None, limits: Limits | None
) -> Iterator[Setting]:
    """Opens `db` if it is not an Engine yet, and then closes it again."""
    if db is None or isinstance(db, Engine):
        yield Setting(db.dialect if db else dialect_name(dialect), db)
    else:
        with connect(db, dialect=dialect, limits=limits) as engine:
            yield Setting(engine.dialect, engine)
