"""BigQuery's catalog, from the Table resources of its REST interface."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sqlverdict.schema.catalogs.stored import query_of_view
from sqlverdict.schema.draft import Draft, Key, assemble
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column, ForeignKey, Schema
from sqlverdict.sql.dialects import quote_name

Resource = Mapping[str, Any]

_SQL_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}


def read_bigquery(tables: Iterable[Resource], project: str, search_path: Iterable[str]) -> Schema:
    return replace(assemble([_draft(table) for table in tables], "bigquery", search_path), catalog=project)


def _draft(table: Resource) -> Draft:
    name = table["tableReference"]
    draft = Draft(name["tableId"], name["datasetId"], is_materialized="materializedView" in table)
    draft.columns = [_column(field) for field in table.get("schema", {}).get("fields", ())]
    view = table.get("view") or table.get("materializedView")
    if view and not view.get("useLegacySql"):
        draft.view = query_of_view(view.get("query"), "bigquery")
    constraints = table.get("tableConstraints") or {}
    if columns := (constraints.get("primaryKey") or {}).get("columns"):
        draft.keys.append(Key.of(columns, "bigquery", is_primary=True))
    draft.foreign_keys = [
        ForeignKey(
            columns=tuple(pair["referencingColumn"] for pair in key["columnReferences"]),
            parent=key["referencedTable"]["tableId"],
            parent_columns=tuple(pair["referencedColumn"] for pair in key["columnReferences"]),
            parent_namespace=key["referencedTable"]["datasetId"],
        )
        for key in constraints.get("foreignKeys") or ()
        if key["referencedTable"]["projectId"] == name["projectId"]
    ]
    return draft


def _column(field: Resource) -> Column:
    spelling = _type(field)
    return Column(
        name=field["name"],
        type=spelling,
        kind=kind_of(spelling, "bigquery"),
        nullable=field.get("mode") != "REQUIRED",
        collation=field.get("collation") or None,
    )


def _type(field: Resource) -> str:
    spelling = _SQL_NAMES.get(field["type"]) or str(field["type"])
    if spelling == "STRUCT":
        members = (
            f"{quote_name(each['name'], 'bigquery')} {_type(each)}" for each in field.get("fields", ())
        )
        spelling += f"<{', '.join(members)}>"
    elif element := field.get("rangeElementType"):
        spelling += f"<{element['type']}>"
    elif sizes := [str(field[size]) for size in ("maxLength", "precision", "scale") if field.get(size)]:
        spelling += f"({', '.join(sizes)})"
    return f"ARRAY<{spelling}>" if field.get("mode") == "REPEATED" else spelling
