"""The declared facts of a database, and the readers that build them."""

from sqlverdict.schema.model import Column, ForeignKey, Kind, Schema, Table, UniqueIndex

__all__ = ["Column", "ForeignKey", "Kind", "Schema", "Table", "UniqueIndex"]
