"""From relations and their columns to a Schema."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlverdict.errors import InputError
from sqlverdict.schema.dbt.artifacts import Manifest, Node, catalog_beside, manifest_of
from sqlverdict.schema.dbt.columns import OTHERS, Columns
from sqlverdict.schema.dbt.facts import declare
from sqlverdict.schema.dbt.usage import Usage
from sqlverdict.schema.draft import Draft, assemble
from sqlverdict.schema.model import Column, Schema, Table


def manifest_schema(data: Any, path: Path, dialect: str | None) -> Schema:
    """`dialect` serves only for an adapter that is not known."""
    manifest = manifest_of(data)
    dialect = manifest.dialect(dialect)
    catalog = catalog_beside(path, dialect)
    columns = Columns(manifest, catalog, [Usage(manifest, dialect)], path.resolve().parent.parent, dialect)
    columns.find(manifest.data, trusts_catalog=True)
    if not (drafts := drafts_of(manifest.data.values(), columns.of)):
        raise InputError("the manifest has no model, seed or source")
    return declared_schema(manifest, drafts, dialect)


def drafts_of(nodes: Iterable[Node], columns: Mapping[str, list[Column]]) -> dict[str, Draft]:
    """By unique id. Nodes that are one relation, such as a seed that is also a source, share a draft."""
    by_place: dict[tuple[str, str], list[Node]] = {}
    for node in nodes:
        if node.is_relation:
            by_place.setdefault(node.place, []).append(node)
    drafts: dict[str, Draft] = {}
    for same in by_place.values():
        # A Schema cannot tell two databases apart, so it says nothing of a name that both have.
        is_ambiguous = len({(node.database or "").lower() for node in same}) > 1
        known = min((columns[node.unique_id] for node in same), key=lambda each: OTHERS in each)
        draft = Draft(same[0].table_name, same[0].namespace, [] if is_ambiguous else list(known))
        drafts |= {node.unique_id: draft for node in same}
    return drafts


def declared_schema(manifest: Manifest, drafts: Mapping[str, Draft], dialect: str) -> Schema:
    declare(manifest, {id: draft for id, draft in drafts.items() if draft.columns}, dialect)
    schema = assemble(list(dict.fromkeys(drafts.values())), dialect)
    return replace(schema, tables=tuple(_with_sound_keys(table, schema) for table in schema.tables))


def _with_sound_keys(table: Table, schema: Schema) -> Table:
    """A foreign key implies that its parent's columns are unique, and a relationships test does not."""
    links = tuple(
        key
        for key in table.foreign_keys
        if (parent := schema.parent(key)) and set(key.parent_columns) in map(set, parent.keys)
    )
    required = {column.name for column in table.columns if not column.nullable}
    primary = table.primary_key or next(filter(required.issuperset, table.unique), ())
    unique = tuple(key for key in table.unique if key != primary)
    return replace(table, foreign_keys=links, primary_key=primary, unique=unique)
