"""What the declared keys say about joining two columns or tables."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from sqlverdict.checks.context import Context
from sqlverdict.checks.support.columns import Origin, reference
from sqlverdict.names.scopes import Source
from sqlverdict.schema import Schema, Table


def references(schema: Schema, child: Table) -> Iterator[list[tuple[Origin, Origin]]]:
    """Each foreign key of the table, as pairs of its own column and its parent's."""
    for key in child.foreign_keys:
        if parent := schema.parent(key):
            pairs = zip(map(child.column, key.columns), map(parent.column, key.parent_columns), strict=False)
            yield [(Origin(child, ours), Origin(parent, theirs)) for ours, theirs in pairs if ours and theirs]


def links_between(schema: Schema, one: Table, other: Table) -> list[list[tuple[Origin, Origin]]]:
    """The foreign keys in either direction, each pair with the column of `one` first."""
    down = [key for key in references(schema, one) if key and key[0][1].table is other]
    up = [key for key in references(schema, other) if key and key[0][1].table is one and one is not other]
    return down + [[(theirs, ours) for ours, theirs in key] for key in up]


def declared_join(context: Context, one: Source, other: Source) -> str | None:
    """The condition that joins two sources, if the schema declares exactly one."""
    if context.schema is None or one.table is None or other.table is None or one.table is other.table:
        return None
    links = links_between(context.schema, one.table, other.table)
    if len(links) != 1:
        return None
    return " AND ".join(
        f"{reference(context, one, a.column.name)} = {reference(context, other, b.column.name)}"
        for a, b in links[0]
    )


@lru_cache(maxsize=64)
def key_families(schema: Schema) -> dict[Origin, set[Origin]]:
    """For each column in a foreign key, all the columns that foreign keys tie to it."""
    families: dict[Origin, set[Origin]] = {}
    for child, parent in (
        pair for table in schema.tables for key in references(schema, table) for pair in key
    ):
        family, other = families.setdefault(parent, {parent}), families.setdefault(child, {child})
        if family is not other:
            family |= other
            families.update(dict.fromkeys(other, family))
    return families
