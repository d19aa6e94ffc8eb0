"""Parquet and CSV files as the tables of a DuckDB that can read no other file."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import duckdb
from duckdb import DuckDBPyConnection as Connection

from sqlverdict.engines.duckdb import EmptyDuckDBEngine
from sqlverdict.engines.duckdb_csv import load_csv
from sqlverdict.errors import InputError, RejectedSqlError
from sqlverdict.files.data_tables import DataTable
from sqlverdict.limits import Limits
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import quote_name, quote_text


class DataFilesEngine(EmptyDuckDBEngine):
    """CSV is loaded once, so that a bad line is never blamed on a query. Parquet is read where it lies."""

    def __init__(self, tables: Sequence[DataTable], label: str, limits: Limits) -> None:
        self._tables = tables
        super().__init__(limits, label)

    def _open(self) -> Connection:
        connection = super()._open()
        try:
            connection.execute(f"SET memory_limit = '{self._megabytes}MiB'")
            self.warnings = tuple(note for table in self._tables for note in self._add(connection, table))
            # Without Parquet files, the usual lock-down follows, which takes the whole file system away.
            if files := [str(file) for table in self._tables if table.is_parquet for file in table.files]:
                allowed = _listed([*files, *map(glob.escape, files)])
                connection.execute(
                    f"SET allowed_paths = {allowed}; SET enable_external_access = false; "
                    "SET lock_configuration = true"
                )
        except BaseException:
            connection.close()
            raise
        return connection

    def _add(self, connection: Connection, table: DataTable) -> list[str]:
        path = table.files[0]
        try:
            if not table.is_parquet:
                return load_csv(connection, table.name, path)
            files = _listed([glob.escape(str(file)) for file in table.files])
            connection.execute(
                f"CREATE VIEW {quote_name(table.name, 'duckdb')} AS FROM read_parquet({files}, "
                f"hive_partitioning = {table.is_partitioned}, union_by_name = {len(table.files) > 1})"
            )
        except duckdb.OutOfMemoryException:
            raise InputError(
                f"it does not fit in DuckDB's {self._megabytes:,} MB. Convert it to Parquet, which is not "
                "loaded, or raise the memory limit",
                path=path,
            ) from None
        except duckdb.Error as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"cannot read the table {table.name}: {reason}", path=path) from None
        return []

    @contextmanager
    def _guarded(self) -> Iterator[Connection]:
        with super()._guarded() as connection:  # a database in memory cannot be opened read-only
            yield connection.execute("BEGIN TRANSACTION READ ONLY")

    def _read_schema(self) -> Schema:
        """A view over a file holds rows of its own, as a table does."""
        schema = super()._read_schema()
        return replace(schema, tables=tuple(replace(table, view=None) for table in schema.tables))

    def _translate(self, error: Exception) -> BaseException:
        if isinstance(error, duckdb.PermissionException):
            return RejectedSqlError(f"it reaches for a file. Name the tables of {self.label} instead")
        return super()._translate(error)


def _listed(texts: list[str]) -> str:
    return f"[{', '.join(quote_text(text, 'duckdb') for text in texts)}]"
