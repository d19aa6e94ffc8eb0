import sqlite3
import threading
from collections import namedtuple
from contextlib import closing

import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import (
    DatabaseUnavailableError,
    InputError,
    QueryError,
    QueryLimitError,
    RejectedSqlError,
)

Pair = namedtuple("Pair", "a b")


class Frame:
    columns = ("a", "b")

    def iter_rows(self):
        yield (1, "x")


def raising(error):
    def run(sql):
        raise error

    return run


@pytest.mark.parametrize(
    ("returned", "columns", "rows"),
    [
        ([(1, "x")], ("column1", "column2"), [(1, "x")]),
        ([[1, "x"]], ("column1", "column2"), [(1, "x")]),
        ([{"a": 1, "b": "x"}, {"b": "y", "a": 2}], ("a", "b"), [(1, "x"), (2, "y")]),
        ([Pair(1, "x")], ("a", "b"), [(1, "x")]),
        (Frame(), ("a", "b"), [(1, "x")]),
        (["xy", None], ("column1",), [("xy",), (None,)]),
        ([], (), []),
    ],
)
def test_shapes_of_rows(returned, columns, rows):
    result = connect(lambda sql: returned, dialect="sqlite").execute("SELECT 1")
    assert (result.columns, result.rows) == (columns, rows)
    assert all(type(row) is tuple for row in result.rows)


@pytest.mark.parametrize(
    "returned", [None, "no such table", 3, {"a": 1}, [(1,), (1, 2)], [{"a": 1}, {"b": 1}]]
)
def test_what_is_not_rows_is_not_blamed_on_the_query(returned):
    with pytest.raises(InputError, match="execute_fn returned"):
        connect(lambda sql: returned, dialect="sqlite").execute("SELECT 1")


def test_a_function_of_the_wrong_sort_is_refused():
    async def later(sql):
        return []

    for function in (later, lambda: [(1,)], lambda sql, database: []):
        with pytest.raises(InputError, match="execute_fn must"):
            connect(function)


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (ConnectionResetError(), DatabaseUnavailableError),
        (sqlite3.OperationalError("database is locked"), DatabaseUnavailableError),
        (Exception(2013, "Lost connection to MySQL server during query"), DatabaseUnavailableError),
        (Exception("current transaction is aborted, commands ignored"), DatabaseUnavailableError),
        (Exception("could not connect to postgresql://ann:hunter2@db/shop"), DatabaseUnavailableError),
        (Exception("canceling statement due to statement timeout"), QueryLimitError),
        (MemoryError(), QueryLimitError),
        (sqlite3.OperationalError("no such column: shelf"), QueryError),
        (Exception('invalid input syntax for type integer: "connection lost"'), QueryError),
    ],
)
def test_whose_fault_an_error_is(error, expected):
    with pytest.raises(expected) as caught:
        connect(raising(error), dialect="sqlite").execute("SELECT 1")
    assert type(caught.value) is expected
    assert "hunter2" not in str(caught.value)


def test_a_call_that_never_ends_times_out_and_later_failures_are_not_the_querys():
    release = threading.Event()

    def run(sql):
        return [(1,)] if sql == "SELECT 1" else release.wait()

    with connect(run, dialect="sqlite") as engine:
        with pytest.raises(QueryLimitError):
            engine.execute("SELECT 2", timeout_seconds=0.02)
        assert engine.execute("SELECT 1").rows == [(1,)]
        with pytest.raises(DatabaseUnavailableError, match="still running"):
            engine.execute("SELECT 3", timeout_seconds=0.02)
    release.set()


def test_a_connection_bound_to_its_thread_works_and_still_times_out():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.row_factory = sqlite3.Row
        engine = connect(lambda sql: connection.execute(sql).fetchall())
        with pytest.raises(QueryLimitError):
            endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT sum(i) FROM n"
            engine.execute(endless, timeout_seconds=0.02)
        result = engine.execute("SELECT 1 AS a, 2 AS a")
        assert (engine.dialect, result.columns, result.rows) == ("sqlite", ("a", "a"), [(1, 2)])


def test_detection_does_not_abort_a_postgres_transaction(postgres):
    import psycopg

    with psycopg.connect(postgres.url(user="reader")) as connection:
        engine = connect(connection.execute)
        assert (engine.dialect, engine.execute("SELECT 1").rows) == ("postgres", [(1,)])
        assert engine.schema().tables == ()


def test_a_given_dialect_needs_no_probe():
    received = []
    engine = connect(received.append, dialect="PostgreSQL")
    assert (engine.dialect, received) == ("postgres", [])
    assert "read-only account" in engine.warnings[0]


@pytest.mark.parametrize(
    "sql",
    [
        r"SELECT 'a\', '; DELETE FROM t; -- '",
        "SELECT 1 /* /* */; DELETE FROM t; /* */ */ + 1",
        "SELECT $$; DELETE FROM t; $$",
        "SELECT 1 AS [a'], 2; DELETE FROM t; --']",
    ],
)
def test_a_guessed_dialect_refuses_what_another_would_split(sql):
    engine = connect(lambda sql: [(1,)])
    assert (engine.dialect, len(engine.warnings)) == ("duckdb", 2)
    assert engine.execute("SELECT 'a;b'").rows == [(1,)]
    with pytest.raises(RejectedSqlError, match="more than one statement"):
        engine.execute(sql)
