"""The schema that plausible databases obey: the declared one, with the observed keys written into it."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import replace

from sqlverdict.equivalence.search.layout import Layout
from sqlverdict.facts.declared import References
from sqlverdict.schema import Schema, Table


def with_observed_keys(layout: Layout, only: Container[str] | None = None) -> Schema:
    """`only` names the facts to write, as assumptions name them."""

    def is_kept(need: str | None) -> bool:
        return need is not None and (only is None or need in only)

    schema = layout.domains.schema
    tables = (_tightened(layout, table, is_kept) if table in layout else table for table in schema.tables)
    return replace(schema, tables=tuple(tables))


def _tightened(layout: Layout, table: Table, is_kept: Callable[[str | None], bool]) -> Table:
    own = layout[table]
    never_null = {position for position, domain in own.domains.items() if is_kept(domain.null_need)}
    columns = [replace(c, nullable=False) if n in never_null else c for n, c in enumerate(table.columns)]
    unique = [tuple(columns[n].name for n in key.columns) for key in own.keys if is_kept(key.need)]
    links = [
        key for key in layout.domains.observed_keys.get(table, ()) if is_kept(str(References(table, key)))
    ]
    return replace(
        table,
        columns=tuple(columns),
        unique=(*table.unique, *unique),
        foreign_keys=(*table.foreign_keys, *links),
    )
