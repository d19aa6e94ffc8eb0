"""DuckDB's catalog: columns from its system functions, and constraints from the DDL that it prints."""

import re

from sqlverdict.schema.catalogs.stored import Run, add_constraints, add_unique_index, query_of_view
from sqlverdict.schema.definitions import enum_labels
from sqlverdict.schema.draft import Draft, assemble
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column, Schema

# A query names a table in another catalog's main schema as catalog.table.
_NAMESPACE = """CASE WHEN database_name = current_database() THEN schema_name
    WHEN schema_name = 'main' THEN database_name ELSE database_name || '.' || schema_name END AS namespace"""
_RELATIONS = f"""
SELECT {_NAMESPACE}, table_name, sql, false AS is_view FROM duckdb_tables() WHERE NOT internal
UNION ALL SELECT {_NAMESPACE}, view_name, sql, true FROM duckdb_views() WHERE NOT internal
ORDER BY 1, 2"""
_COLUMNS = f"""SELECT {_NAMESPACE}, table_name, column_name, data_type, is_nullable
FROM duckdb_columns() WHERE NOT internal ORDER BY column_index"""
_INDEXES = f"SELECT {_NAMESPACE}, table_name, sql FROM duckdb_indexes() WHERE is_unique ORDER BY index_name"
_SCANS_A_FRAME = re.compile(r"\b(?:pandas|arrow)_scan\w*\(")


def read_duckdb(run: Run) -> Schema:
    relations = run(_RELATIONS)
    tables = {(namespace, name): Draft(name, namespace) for namespace, name, *_ in relations}
    for namespace, owner, name, type_name, nullable in run(_COLUMNS):
        if name is not None and (table := tables.get((namespace, owner))):
            kind, labels = kind_of(type_name, "duckdb"), enum_labels(type_name, "duckdb")
            table.columns.append(Column(name=name, type=type_name, kind=kind, nullable=nullable, enum=labels))
    for namespace, name, sql, is_view in relations:
        if is_view and _SCANS_A_FRAME.search(sql or ""):
            continue  # a registered data frame holds rows of its own, as a table does
        if is_view:
            tables[namespace, name].view = query_of_view(sql, "duckdb")
        else:
            add_constraints(tables[namespace, name], sql or "", "duckdb")
    for namespace, owner, sql in run(_INDEXES):
        if table := tables.get((namespace, owner)):
            add_unique_index(table, sql or "", "duckdb")
    path = ["temp"] if any(namespace == "temp" for namespace, _ in tables) else []
    path += [name for (name,) in run("SELECT unnest(current_schemas(false)) AS name")]
    return assemble(
        [table for table in tables.values() if table.columns], "duckdb", dict.fromkeys([*path, "main"])
    )
