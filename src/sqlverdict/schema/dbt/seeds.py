"""The columns of a seed, from its file."""

import csv
import re
from itertools import islice
from pathlib import Path

from sqlglot import exp

from sqlverdict.schema.dbt.artifacts import Node
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column

_ROWS_READ = 1_000
_TYPES = {
    "INTEGER": r"-?\d{1,9}",
    "BIGINT": r"-?\d+",
    "DOUBLE": r"-?\d*\.?\d+(e[-+]?\d+)?",
    "DATE": r"\d{4}-\d\d-\d\d",
    "TIMESTAMP": r"\d{4}-\d\d-\d\d([ t]\d\d:\d\d.*)?",
    "BOOLEAN": "true|false",
}


def seed_columns(seed: Node, root: Path, dialect: str) -> list[Column]:
    """Empty if the file is not there."""
    try:
        with (root / seed.original_file_path).open(encoding="utf-8-sig", newline="") as file:
            header, *rows = islice(
                csv.reader(file, delimiter=seed.config.get("delimiter") or ","), _ROWS_READ
            )
    except (OSError, ValueError, TypeError, csv.Error):
        return []
    chosen = seed.config.get("column_types") or {}
    columns = []
    for at, name in enumerate(map(str.strip, header)):
        values = [row[at].strip().lower() for row in rows if at < len(row)]
        type_name = str(chosen.get(name) or exp.DataType.build(_type_of(values)).sql(dialect))
        columns.append(Column(name=name, type=type_name, kind=kind_of(type_name, dialect)))
    return columns


def _type_of(values: list[str]) -> str:
    present = [value for value in values if value not in ("", "null")]
    fitting = (name for name, shape in _TYPES.items() if all(re.fullmatch(shape, each) for each in present))
    return next(fitting, "TEXT")
