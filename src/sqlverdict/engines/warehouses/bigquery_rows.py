"""BigQuery's rows as tuples of the values that other engines give."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from sqlverdict.engines.base import Row


def plain_rows(rows: Any, fields: Any) -> Iterator[Row]:
    """By position, since a Row's `values()` makes a deep copy."""
    whole = slice(None)
    if not _has_intervals(fields):
        return (row[whole] for row in rows)
    return (tuple(map(_plain, row[whole])) for row in rows)


def _has_intervals(fields: Any) -> bool:
    return any(field.field_type == "INTERVAL" or _has_intervals(field.fields) for field in fields)


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {name: _plain(field) for name, field in value.items()}
    if type(value).__name__ != "relativedelta":
        return value
    # BigQuery itself compares intervals with 30 days to a month.
    return timedelta(
        days=(value.years * 12 + value.months) * 30 + value.days,
        hours=value.hours,
        minutes=value.minutes,
        seconds=value.seconds,
        microseconds=value.microseconds,
    )
