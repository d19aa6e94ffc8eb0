"""One reader of records, for CSV, TSV, xlsx, JSON and JSON Lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.files import delimited, workbook
from sqlverdict.files.columns import (
    HEADER_SEARCH_ROWS,
    Column,
    Row,
    describe_missing,
    find_header,
    header_score,
    is_empty,
    locate,
    shown,
)
from sqlverdict.files.json_items import BLANK_LINE, Document, as_lines, parse_json
from sqlverdict.files.text import decode, read_bytes, without_fence

__all__ = ["Column", "Record", "Records", "ids_of", "read_records"]

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods"})
JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0+)?")


@dataclass(frozen=True, slots=True)
class Record:
    """The wanted values of one row or JSON object. Empty cells are absent from `values`."""

    path: Path
    number: int
    values: dict[str, object]
    unit: str = "line"
    is_blank: bool = False
    """Nothing at all is written here, in any column."""

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"

    def text(self, name: str) -> str | None:
        """The value as written, or None if it is empty."""
        value = self.values.get(name)
        if isinstance(value, list | dict):
            raise self.error(f"{name} must be text, not {shown(value)}")
        return None if value is None else str(value)

    def error(self, message: str) -> InputError:
        return InputError(message, path=f"{self.path}, {self.place}")


@dataclass(frozen=True, slots=True)
class Records:
    """A file's records. Iterating skips the blank ones."""

    columns: dict[str, str]
    """The wanted columns that the file has, each with the name that it has there."""
    ignored: list[str]
    """The names of the file's other columns."""
    with_blanks: list[Record]
    is_one_column: bool = False
    """In a table of one column, a blank row cannot be told from an empty value."""

    def __iter__(self) -> Iterator[Record]:
        return (record for record in self.with_blanks if not record.is_blank)


def read_records(path: str | PathLike[str], columns: Sequence[Column]) -> Records:
    """Read the wanted columns of a file, and ignore its others. Anything ambiguous is an InputError."""
    path = Path(path)
    return records_of(read_content(path), path, columns)


def read_content(path: Path) -> Document | str | bytes:
    """The file as parsed JSON, as text, or as a workbook's bytes. It is read once, so it may be a pipe."""
    data, suffix = read_bytes(path), path.suffix.lower()
    if suffix in (".xls", ".ods") or data.startswith(b"\xd0\xcf\x11\xe0"):
        problem = "this kind of workbook cannot be read. Save it as CSV, or as xlsx without a password"
        raise InputError(problem, path=path)
    if suffix in (".xlsx", ".xlsm") or (data.startswith(b"PK\x03\x04") and b"xl/workbook" in data):
        return data
    text = decode(data, path)
    if suffix in TABLE_SUFFIXES:
        return without_fence(text)
    if suffix in JSON_SUFFIXES or re.match(r'\s*(?:\[\s*)?\{\s*"|\s*\[\s*"', text):
        return parse_json(without_fence(text), path)
    return text


def records_of(content: Document | str | bytes, path: Path, columns: Sequence[Column]) -> Records:
    if isinstance(content, Document):
        records = _from_json(content, columns)
    elif isinstance(content, bytes):
        records = _from_table(workbook.read_rows(content, path, columns), path, columns, "row")
    else:
        records = _from_table(delimited.read_rows(content, path, columns), path, columns, "line")
    for column in columns:
        if column.is_id:
            _tidy_ids(records, column.name)
    return records


def _from_table(rows: list[Row], path: Path, columns: Sequence[Column], unit: str) -> Records:
    index = find_header(columns, rows)
    if index is None:
        filled = [row for row in rows[:HEADER_SEARCH_ROWS] if not all(map(is_empty, row[1]))]
        if not filled:
            raise InputError("the file is empty, or has no header near its top", path=path)
        number, cells = max(filled, key=lambda row: len(locate(columns, row[1])))
        raise Record(path, number, {}, unit).error(describe_missing(columns, cells))

    header = rows[index][1]
    found = locate(columns, header)
    named = [position for position, cell in enumerate(header) if not is_empty(cell)]
    width = named[-1] + 1
    records = []
    for number, cells in rows[index + 1 :]:
        if cells == header and len(named) > 1:  # files joined end to end
            continue
        record = Record(path, number, {}, unit, is_blank=all(map(is_empty, cells)))
        for extra in cells[width:]:
            if not is_empty(extra):
                fix = "Put a cell that holds the delimiter in double quotes" if unit == "line" else "Move it"
                raise record.error(
                    f"there are more cells than the header has: {shown(extra)} lies beyond the last column, "
                    f"{shown(header[width - 1])}. {fix}, or name the column"
                )
        _fill(record, found, header, cells)
        records.append(record)
    return Records(*_names(found, header, header), records, is_one_column=len(named) == 1)


def _from_json(document: Document, columns: Sequence[Column]) -> Records:
    path = document.path
    items = _unwrap(document, columns).items
    keys: dict[str, None] = {}
    for item in items:
        if isinstance(item.value, dict):
            keys.update(dict.fromkeys(item.value))
        elif item.value is not BLANK_LINE:
            problem = f'a record must be an object, as in {{"name": "value"}}, not {shown(item.value)}'
            raise InputError(problem, path=path, line=item.line)
    if items and not header_score(columns, list(keys)):
        raise InputError(describe_missing(columns, keys), path=path)

    all_keys = list(keys)
    header = [
        all_keys[position] for positions in locate(columns, all_keys).values() for position in positions
    ]
    found = locate(columns, header)
    records = []
    for item in items:
        records.append(record := Record(path, item.line, {}, is_blank=item.value is BLANK_LINE))
        if isinstance(item.value, dict):
            _fill(record, found, header, [item.value.get(key) for key in header])
    return Records(*_names(found, header, all_keys), records)


def _unwrap(document: Document, columns: Sequence[Column]) -> Document:
    """The list in a file such as {"data": [...]}. Any other lone object is itself the one record."""
    if document.shape != "object":
        return document
    lists = [
        item
        for item in document.items
        if isinstance(item.value, list)
        and any(isinstance(value, dict) and header_score(columns, list(value)) for value in item.value)
    ]
    if len(lists) > 1:
        names = " and ".join(shown(item.key) for item in lists)
        raise InputError(f"{names} each hold records. Put one list in each file", path=document.path)
    return document.inside(lists[0]) if lists else as_lines(document)


def _names(
    found: dict[str, list[int]], header: Sequence[object], all_names: Sequence[object]
) -> tuple[dict[str, str], list[str]]:
    used = [header[position] for positions in found.values() for position in positions]
    ignored = [str(name) for name in all_names if name not in used and not is_empty(name)]
    return {name: str(header[positions[0]]) for name, positions in found.items()}, ignored


def _fill(
    record: Record, found: dict[str, list[int]], header: Sequence[object], cells: Sequence[object]
) -> None:
    for name, positions in found.items():
        first = None
        for position in positions:
            if position >= len(cells) or is_empty(value := cells[position]):
                continue
            if isinstance(value, workbook.Unreadable):
                raise record.error(f"{shown(header[position])} holds {value}")
            if first is None:
                first, record.values[name] = position, value
            elif str(value).strip() != str(cells[first]).strip():
                raise record.error(
                    f"{shown(header[first])} and {shown(header[position])} both mean {name}, but hold "
                    f"{shown(cells[first])} and {shown(value)}. Remove or rename one of them"
                )


def _tidy_ids(records: Records, name: str) -> None:
    holders = [record for record in records if name in record.values]
    ids = [(record.text(name) or "").strip() for record in holders]
    # Beside 1.1, the id 1.0 is meant as written.
    whole = [match[1] for match in map(_WHOLE_NUMBER.fullmatch, ids) if match]
    for record, tidy in zip(holders, whole if len(whole) == len(ids) else ids, strict=True):
        record.values[name] = tidy


def ids_of(records: Sequence[Record], name: str = "id") -> list[str] | None:
    """Each record's id, or None if none has one. A missing or repeated id is an error."""
    if not any(name in record.values for record in records):
        return None
    seen: dict[str, Record] = {}
    for record in records:
        if (value := record.text(name)) is None:
            raise record.error(f"the {name} is missing, though others have one. Give one to all, or to none")
        if value in seen:
            raise record.error(f"the {name} {shown(value)} is also on {seen[value].place}. Make each unique")
        seen[value] = record
    return list(seen)
