"""DuckDB's types and values, as BigQuery's REST interface writes them."""

import base64
from datetime import UTC, datetime, timedelta

_TYPES = {
    **dict.fromkeys(("varchar", "enum"), "STRING"),
    **dict.fromkeys(("double", "float"), "FLOAT"),
    **{name: name.upper() for name in ("boolean", "date", "time", "interval")},
    "decimal": "NUMERIC",
    "blob": "BYTES",
    "timestamp": "DATETIME",
    "timestamp with time zone": "TIMESTAMP",
}


def fields_of(description):
    """BigQuery numbers the columns that have no name, and those whose name repeats."""
    fields, unnamed = [], 0
    for name, kind, *_ in description:
        if not name.isidentifier():
            name, unnamed = f"f{unnamed}_", unnamed + 1
        fields.append(_field(f"{name}_1" if any(name == each["name"] for each in fields) else name, kind))
    return fields


def _field(name, kind):
    if kind.id == "list":
        return _field(name, kind.children[0][1]) | {"mode": "REPEATED"}
    if kind.id == "struct":
        return {"name": name, "type": "RECORD", "fields": [_field(*child) for child in kind.children]}
    return {"name": name, "type": "JSON" if str(kind) == "JSON" else _TYPES.get(kind.id, "INTEGER")}


def row_of(values):
    return {"f": [{"v": _cell(value)} for value in values]}


def _cell(value):
    match value:
        case None:
            return None
        case list():
            return [{"v": _cell(item)} for item in value]
        case dict():
            return row_of(value.values())
        case bytes():
            return base64.b64encode(value).decode()
        case datetime() if value.tzinfo:
            return str((value - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1))
        case datetime():
            return value.isoformat()
        case timedelta():
            return f"0-{value.days // 30} {value.days % 30} {timedelta(seconds=value.seconds)}"
    return str(value)
