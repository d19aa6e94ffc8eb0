import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import DatabaseUnavailableError, QueryError, QueryLimitError
from sqlverdict.limits import Limits

TABLE = "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1);"


def test_virtual_tables_work_under_the_authorizer(make_db):
    script = """CREATE VIRTUAL TABLE note USING fts5(body); INSERT INTO note VALUES ('red fox');
        CREATE VIRTUAL TABLE box USING rtree(id, low, high); INSERT INTO box VALUES (1, 0, 2);"""
    with connect(make_db("sqlite", script)) as engine:
        assert engine.execute("SELECT value FROM json_each('[4, 5]')").rows == [(4,), (5,)]
        assert engine.execute("SELECT count(*) FROM json_tree('[4, [5]]')").rows == [(4,)]
        assert engine.execute("SELECT body FROM note WHERE note MATCH 'fox'").rows == [("red fox",)]
        assert engine.execute("SELECT id FROM box WHERE high > 1").rows == [(1,)]
        assert [column.name for column in engine.schema().table("note").columns] == ["body"]


def test_text_that_is_not_utf8_stays_distinct_and_no_row_is_lost(make_db):
    sql = "SELECT CAST(column1 AS TEXT) FROM (VALUES (x'61'), (x'61e9'), (x'61e8'), (x'62'))"
    expected = [("a",), ("a\udce9",), ("a\udce8",), ("b",)]
    with connect(make_db("sqlite", TABLE)) as engine:
        result = engine.execute(sql)
        assert (result.rows, result.escaped_text) == (expected, True)
        assert [row for batch in engine.stream(sql, batch_rows=2) for row in batch.rows] == expected
        assert engine.execute(sql, max_rows=2).escaped_text
        assert not engine.execute("SELECT 'é'").escaped_text


def test_a_huge_value_passes_a_limit(make_db):
    with connect(make_db("sqlite", TABLE)) as engine, pytest.raises(QueryLimitError, match="too big"):
        engine.execute("SELECT zeroblob(900000000)")


def test_a_wal_database_is_read_live_and_left_tidy(make_db):
    path = Path(make_db("sqlite", "PRAGMA journal_mode = WAL;" + TABLE))
    before = path.read_bytes()
    with connect(path) as engine:
        assert engine.execute("SELECT a FROM t").rows == [(1,)]
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
    with connect(path) as engine, closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("UPDATE t SET a = 2")
        assert engine.execute("SELECT a FROM t").rows == [(2,)]


def test_a_locked_file_is_unavailable_until_it_is_free(make_db):
    path = make_db("sqlite", TABLE)
    with connect(path, limits=Limits(timeout_seconds=0.05)) as engine:
        with (
            closing(sqlite3.connect(path)) as writer,
            pytest.raises(DatabaseUnavailableError, match="locked"),
        ):
            writer.execute("BEGIN EXCLUSIVE")
            engine.execute("SELECT a FROM t")
        assert engine.execute("SELECT a FROM t").rows == [(1,)]


def test_connecting_keeps_the_locks_that_this_process_holds(make_db):
    path = make_db("sqlite", TABLE)
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        connect(path).close()
        program = f"import sqlite3; sqlite3.connect({path!r}, timeout=0).execute('BEGIN IMMEDIATE')"
        assert b"locked" in subprocess.run([sys.executable, "-c", program], capture_output=True).stderr


def test_a_corrupt_file_is_unavailable(make_db):
    path = Path(make_db("sqlite", TABLE))
    path.write_bytes(path.read_bytes()[:4096] + b"\xff" * 4096)
    with connect(path) as engine, pytest.raises(DatabaseUnavailableError, match="malformed"):
        engine.execute("SELECT a FROM t")


def test_a_plan_tells_a_lookup_from_a_scan(make_db):
    script = "CREATE TABLE a (id INTEGER PRIMARY KEY); CREATE TABLE b (a_id INTEGER);"
    with connect(make_db("sqlite", script)) as engine:
        assert engine.explain("SELECT * FROM b x LEFT JOIN a y ON y.id = x.a_id").full_scans == ("b",)


def test_a_borrowed_connection_is_left_as_it_was():
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(TABLE + "CREATE TABLE secret (a);")
        connection.execute("INSERT INTO t VALUES (2)")
        connection.set_authorizer(lambda action, table, *_: sqlite3.SQLITE_DENY * (table == "secret"))
        connection.row_factory, connection.text_factory = sqlite3.Row, bytes
        pending = connection.execute("SELECT a FROM t")
        with connect(connection) as engine:
            assert engine.execute("SELECT a, 'x' FROM t").rows == [(1, "x"), (2, "x")]
            with pytest.raises(QueryError, match="prohibited"):
                engine.execute("SELECT a FROM secret")
        assert [row["a"] for row in pending] == [1, 2]
        assert connection.in_transaction
        assert connection.execute("INSERT INTO t VALUES (3) RETURNING 'x'").fetchone()[0] == b"x"


def test_a_borrowed_connection_out_of_reach_is_unavailable():
    connection = sqlite3.connect(":memory:")
    engine = connect(connection)
    with ThreadPoolExecutor(1) as pool, pytest.raises(DatabaseUnavailableError, match="check_same_thread"):
        pool.submit(engine.execute, "SELECT 1").result()
    connection.close()
    with pytest.raises(DatabaseUnavailableError, match="closed"):
        engine.execute("SELECT 1")
