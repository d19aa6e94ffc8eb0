"""The declared facts of a database, and the readers that build them."""

from sqlverdict.schema.ddl import read_ddl
from sqlverdict.schema.loading import load_schemas
from sqlverdict.schema.model import Column, ForeignKey, Kind, Schema, Table, UniqueIndex
from sqlverdict.schema.tables_json import read_tables_json

__all__ = [
    "Column",
    "ForeignKey",
    "Kind",
    "Schema",
    "Table",
    "UniqueIndex",
    "load_schemas",
    "read_ddl",
    "read_tables_json",
]
