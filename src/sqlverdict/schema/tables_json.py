"""Read the tables.json of Spider and of BIRD."""

import re
from collections import defaultdict
from typing import Any

from sqlverdict.errors import InputError
from sqlverdict.schema.draft import Draft, Key, assemble
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column, ForeignKey, Schema

_SPIDER_TYPES = {"number": "NUMERIC", "time": "DATETIME", "others": ""}
_NAMES_AN_IDENTIFIER = re.compile(r"(?:id|code|key|num|number|no|ssn)$", re.IGNORECASE)

_Link = tuple[int, int]
"""A child's column and its parent's, as positions in the file's list of columns."""


def read_tables_json(data: list[dict[str, Any]]) -> dict[str, Schema]:
    """The SQLite schema of each db_id."""
    if not isinstance(data, list) or not data or not all(isinstance(entry, dict) for entry in data):
        raise InputError("expected a list of databases, as in Spider's or BIRD's tables.json")
    is_spider = any("'number'" in str(entry.get("column_types")) for entry in data)
    schemas: dict[str, Schema] = {}
    for number, entry in enumerate(data, 1):
        place = f"database {entry.get('db_id', number)}"
        try:
            name, schema = str(entry["db_id"]), _read_database(entry, is_spider)
        except KeyError as error:
            (missing,) = error.args
            cause = (
                f"has no '{missing}'" if isinstance(missing, str) else f"refers to a missing entry {missing}"
            )
            raise InputError(f"{place} {cause}") from None
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{place} is not laid out as in tables.json: {error}") from None
        if schemas.setdefault(name, schema) is not schema:
            raise InputError(f"{place} is listed twice")
    return schemas


def _read_database(entry: dict[str, Any], is_spider: bool) -> Schema:
    tables = {i: Draft(str(name)) for i, name in enumerate(entry["table_names_original"])}
    listed, types = entry["column_names_original"], entry["column_types"]
    if len(listed) != len(types):
        raise ValueError(f"it has {len(listed)} columns and {len(types)} types")
    owners = {i: owner for i, (owner, _) in enumerate(listed) if owner >= 0}
    names = {i: str(listed[i][1]) for i in owners}
    links: list[_Link] = list(
        dict.fromkeys((child, parent) for child, parent in entry.get("foreign_keys", ()))
    )
    keys: dict[int, list[int]] = defaultdict(list)
    for key in entry.get("primary_keys", ()):
        for column in key if isinstance(key, list) else [key]:
            keys[owners[column]].append(column)

    in_primary_keys = {column for key in keys.values() for column in key}
    in_keys = in_primary_keys.union(*links)
    for i, owner in owners.items():
        # Spider does not tell integers from fractions. A key is taken to be whole.
        is_whole = types[i] == "number" and i in in_keys
        type_name = "INT" if is_whole else _SPIDER_TYPES.get(types[i], types[i].upper())
        kind = kind_of(type_name, "sqlite")
        tables[owner].columns.append(
            Column(name=names[i], type=type_name, kind=kind, nullable=i not in in_primary_keys)
        )
    for owner, key in keys.items():
        if len(key) > 1 or not is_spider or _is_whole_key(key[0], names[key[0]], links):
            tables[owner].keys.append(Key.of(map(names.__getitem__, key), "sqlite", is_primary=True))

    between: dict[tuple[int, int], list[_Link]] = defaultdict(list)
    for child, parent in links:
        between[owners[child], owners[parent]].append((child, parent))
    for (child, parent), found in between.items():
        for group in _grouped(found, keys.get(parent, [])):
            tables[child].foreign_keys.append(
                ForeignKey(
                    columns=tuple(names[column] for column, _ in group),
                    parent=tables[parent].name,
                    parent_columns=tuple(names[column] for _, column in group),
                )
            )
    return assemble([table for table in tables.values() if table.name != "sqlite_sequence"], "sqlite")


def _is_whole_key(column: int, name: str, links: list[_Link]) -> bool:
    """Spider lists only the first column of a composite key, so being listed does not show uniqueness."""
    if any(parent == column for _, parent in links):
        return True
    if any(child == column for child, _ in links):
        return name.lower() == "id"  # otherwise, most often the first column of a table of pairs
    return bool(_NAMES_AN_IDENTIFIER.search(name))


def _grouped(links: list[_Link], parent_key: list[int]) -> list[list[_Link]]:
    """Links that cover the parent's composite key equally often are composite foreign keys."""
    covering = [[link for link in links if link[1] == column] for column in parent_key]
    if len(parent_key) < 2 or len({len(found) for found in covering}) != 1:
        return [[link] for link in links]
    composite = [list(group) for group in zip(*map(sorted, covering), strict=True)]
    return composite + [[link] for link in links if link[1] not in parent_key]
