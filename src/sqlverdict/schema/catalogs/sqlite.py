"""SQLite's catalog: columns from its pragmas, and constraints from the DDL that it stores."""

from sqlverdict.errors import QueryError, QueryLimitError
from sqlverdict.schema.catalogs.stored import Run, add_constraints, add_unique_index, query_of_view
from sqlverdict.schema.draft import Draft, assemble
from sqlverdict.schema.kinds import kind_of
from sqlverdict.schema.model import Column, Schema
from sqlverdict.sql.dialects import quote_name, quote_text


def read_sqlite(run: Run) -> Schema:
    places = [name for (name,) in run("SELECT name FROM pragma_database_list ORDER BY name <> 'temp', seq")]
    found = {place: tables for place in places if (tables := _tables(run, place))}
    tables = [table for tables in found.values() for table in tables]
    if found.keys() - {"main"}:
        return assemble(tables, "sqlite", found)
    for table in tables:
        table.namespace = None
    return assemble(tables, "sqlite")


def _tables(run: Run, place: str) -> list[Draft]:
    master = f"{quote_name(place, 'sqlite')}.sqlite_master"
    objects = run(
        f"SELECT type, name, tbl_name, sql, rootpage FROM {master} "
        "WHERE sql IS NOT NULL AND substr(name, 1, 7) <> 'sqlite_' ORDER BY rowid"
    )
    tables = {name: Draft(name, place) for kind, name, *_ in objects if kind in ("table", "view")}

    def add_columns(condition: str) -> None:
        for table, name, type_name, required in run(
            f'SELECT m.name AS owner, c.name, c.type, c."notnull" '
            f"FROM {master} m, pragma_table_xinfo(m.name, {quote_text(place, 'sqlite')}) c "
            f"WHERE m.type IN ('table', 'view') AND {condition} AND c.hidden <> 1 ORDER BY m.name, c.cid"
        ):
            if table in tables:
                kind = kind_of(type_name, "sqlite")
                tables[table].columns.append(
                    Column(name=name, type=type_name, kind=kind, nullable=not required)
                )

    add_columns("m.rootpage > 0")
    by_folded_name = {name.lower(): table for name, table in tables.items()}
    for kind, name, owner, sql, root_page in objects:
        if kind == "table" and root_page:
            add_constraints(tables[name], sql, "sqlite")
        elif kind == "index" and owner.lower() in by_folded_name:
            add_unique_index(by_folded_name[owner.lower()], sql, "sqlite")
        elif kind in ("table", "view"):
            # One at a time: a view over a dropped table fails, as does a virtual table without its module.
            try:
                add_columns(f"m.name = {quote_text(name, 'sqlite')}")
            except QueryLimitError:
                raise
            except QueryError:
                continue
            tables[name].view = query_of_view(sql, "sqlite") if kind == "view" else None
    return [table for table in tables.values() if table.columns]
