"""Read a live database's schema, given only a function that runs SQL."""

from sqlverdict.schema.catalogs.duckdb import read_duckdb
from sqlverdict.schema.catalogs.information_schema import read_information_schema
from sqlverdict.schema.catalogs.postgres import read_postgres
from sqlverdict.schema.catalogs.sqlite import read_sqlite
from sqlverdict.schema.catalogs.stored import Run
from sqlverdict.schema.model import Schema

__all__ = ["read_catalog", "read_information_schema"]

_READERS = {"sqlite": read_sqlite, "duckdb": read_duckdb, "postgres": read_postgres}


def read_catalog(run: Run, dialect: str) -> Schema:
    reader = _READERS.get(dialect)
    return reader(run) if reader else read_information_schema(run, dialect)
