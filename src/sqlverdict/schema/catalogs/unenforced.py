"""Warehouses take a declared key on trust, and so let rows break it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlverdict.schema.draft import Draft, assemble
from sqlverdict.schema.model import Schema


def assemble_unenforced(drafts: Sequence[Draft], dialect: str, search_path: Iterable[str]) -> Schema:
    """NOT NULL is enforced there, but a primary key does not imply it."""
    schema = assemble(drafts, dialect, search_path)
    pairs = zip(schema.tables, drafts, strict=True)
    return replace(
        schema, tables=tuple(replace(table, columns=tuple(draft.columns)) for table, draft in pairs)
    )
