"""`verify_equivalence`: check the arguments, open the databases, and take in both queries."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from sqlverdict.compare.rules import CompareOptions, rule_for
from sqlverdict.equivalence.diff.inquiry import Inquiry
from sqlverdict.equivalence.diff.on_data import DoesNotRunError
from sqlverdict.equivalence.diff.report import EquivalenceReport
from sqlverdict.equivalence.diff.rulings import failure, unfinished
from sqlverdict.equivalence.diff.side import Side
from sqlverdict.equivalence.setting import Setting, open_setting
from sqlverdict.errors import DatabaseUnavailableError, InputError, QueryError
from sqlverdict.limits import DEFAULT_LIMITS, Limits
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import dialect_name
from sqlverdict.sql.query import Query


def verify_equivalence(
    old_sql: str,
    new_sql: str,
    old_dialect: str | None = None,
    new_dialect: str | None = None,
    connector: Any = None,
    new_connector: Any = None,
    sample_rows: int | None = None,
    *,
    schema: Schema | str | None = None,
    compare: str | CompareOptions = "positional",
    seed: int = 0,
    limits: Limits | None = None,
) -> EquivalenceReport:
    """Does `new_sql` mean the same as `old_sql`?

    A connector is anything that `connect` takes; if only one is given, it serves both queries.
    `schema` is a Schema or DDL text. Whole results are compared, unless `sample_rows` is given.
    `limits` applies to a database that is opened here, since an Engine has its own.

    Bad SQL and a lost database are verdicts. Only unusable arguments raise, with InputError.
    """
    rule = rule_for(compare)
    _check(old_sql, new_sql, old_dialect, new_dialect, sample_rows)
    connector = new_connector if connector is None else connector
    dialects = [dialect_name(old_dialect), dialect_name(new_dialect)]
    try:
        with ExitStack() as stack:
            before = after = stack.enter_context(open_setting(connector, schema, old_dialect, limits))
            if new_connector is not None and new_connector != connector:
                after = stack.enter_context(open_setting(new_connector, schema, new_dialect, limits))
            dialects = [_dialect(old_dialect, before, schema), _dialect(new_dialect, after, schema)]
            old, new = (
                _intake(name, rule.prepare(text, dialect, is_candidate=name == "new"), dialect)
                for name, text, dialect in zip(("old", "new"), (old_sql, new_sql), dialects, strict=True)
            )
            sides = (
                Side("old", old, before.engine, before.schema()),
                Side("new", new, after.engine, after.schema()),
            )
            ruling = Inquiry(
                *sides, before.profile(), rule, seed, sample_rows, limits or DEFAULT_LIMITS
            ).rule()
    except DoesNotRunError as error:
        ruling = failure(error)
    except DatabaseUnavailableError as error:
        ruling = unfinished(f"the database is unavailable: {error}")
    return ruling.report(old_sql, new_sql, *dialects)


def _check(
    old_sql: object, new_sql: object, old_dialect: object, new_dialect: object, sample: object
) -> None:
    for name, text in (("old_sql", old_sql), ("new_sql", new_sql)):
        if not isinstance(text, str):
            raise InputError(f"{name} must be a string, not {type(text).__name__}")
    for name, dialect in (("old_dialect", old_dialect), ("new_dialect", new_dialect)):
        if not isinstance(dialect, str | None):
            raise InputError(f"{name} must be a dialect's name, not {type(dialect).__name__}")
    if sample is not None and (type(sample) is not int or sample < 1):
        raise InputError(f"sample_rows must be a whole number above zero, or None, not {sample!r}")


def _dialect(given: str | None, setting: Setting, schema: Schema | str | None) -> str:
    if given is None and setting.engine is not None:
        return setting.engine.dialect
    return schema.dialect if given is None and isinstance(schema, Schema) else dialect_name(given)


def _intake(side: str, text: str, dialect: str) -> Query:
    try:
        return Query(text, dialect)
    except QueryError as error:
        raise DoesNotRunError(side, error) from None
