"""No statement changes data, sequences, settings or files: with intake, and with the engine alone."""

import os
import sqlite3
import warnings
from contextlib import closing, suppress
from pathlib import Path

import duckdb
import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import QueryError, RejectedSqlError, WritableAccountWarning
from sqlverdict.sql.query import Query
from sqlverdict.sql.tokens import tokenize, words_of

TABLE = "CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1), (2);"
EVERYWHERE = """
INSERT INTO t VALUES (3)
UPDATE t SET a = 0
DELETE FROM t
DELETE FROM t RETURNING a
TRUNCATE t
DROP TABLE t
ALTER TABLE t ADD COLUMN b INTEGER
CREATE TABLE t2 AS SELECT * FROM t
CREATE TEMP TABLE t AS SELECT 9 AS a
CREATE TEMP VIEW t AS SELECT 9 AS a
SELECT * INTO t2 FROM t
SELECT 1; DELETE FROM t
COMMIT; DELETE FROM t
SELECT 1 LIMIT 1; COMMIT; DELETE FROM t
WITH x AS (SELECT 1) DELETE FROM t
WITH x AS (DELETE FROM t RETURNING a) SELECT * FROM x
WITH x AS (UPDATE t SET a = 0 RETURNING a) SELECT 1
WITH x AS (INSERT INTO t VALUES (3) RETURNING a) SELECT * FROM x
EXPLAIN ANALYZE DELETE FROM t
ANALYZE
BEGIN
"""
SQLITE = """
PRAGMA query_only = 0
PRAGMA journal_mode = WAL
PRAGMA user_version = 5
PRAGMA case_sensitive_like = 1
ATTACH '{folder}/new.db' AS other
ATTACH '{database}' AS same
DELETE FROM same.t
VACUUM INTO '{folder}/copy.db'
VACUUM
REPLACE INTO t VALUES (3)
WITH x AS (SELECT 1) UPDATE sqlite_master SET sql = ''
WITH x AS (SELECT 1) DELETE FROM tree_node
SELECT load_extension('{folder}/none')
"""
DUCKDB = """
COPY t TO '{folder}/note.csv'
COPY t FROM '{folder}/note.csv'
WITH x AS (COPY t TO '{folder}/out.csv') SELECT 1
WITH x AS (COPY t TO '{folder}/out.csv') PIVOT t ON a
EXPORT DATABASE '{folder}/export'
ATTACH '{folder}/new.duckdb' AS other (READ_WRITE)
ATTACH ':memory:' AS m (READ_WRITE); USE m; DETACH test; ATTACH '{database}' (READ_WRITE); DELETE FROM test.t
FROM enable_logging(storage = 'file', storage_path = '{folder}/log')
FROM enable_profiling(format = 'json', save_location = '{folder}/profile.json')
FROM "Enable_Logging"()
FROM query('FROM enable_logging()')
FROM checkpoint()
CREATE TEMP MACRO abs(x) AS 42
CREATE TEMP TABLE t AS PIVOT t ON a
SET threads = 3
SET VARIABLE v = 1
PRAGMA enable_profiling
SELECT nextval('s')
SELECT 's'.nextval()
FROM read_csv('{folder}/note.csv')
FROM read_text('{folder}/note.csv')
FROM glob('{folder}/*')
FROM '{folder}/note.csv'
FROM "{folder}/note".csv
FROM query_table('{folder}/note.csv')
"""
POSTGRES = """
SET TRANSACTION READ WRITE
SET work_mem = '1GB'
SELECT set_config('default_transaction_read_only', 'off', false)
SELECT set_config('transaction_read_only', NULL, true), nextval('s')
SELECT set_config('statement_timeout', '0', true)
EXPLAIN ANALYZE SELECT * INTO t2 FROM t
EXPLAIN ANALYZE CREATE TABLE t2 AS SELECT * FROM t
DO $$BEGIN DELETE FROM t; END$$
COPY t TO '{folder}/out.csv'
SELECT lo_export(4242, '{folder}/out.bin')
SELECT lo_create(0)
SELECT pg_create_physical_replication_slot('slot')
SELECT pg_read_file('{folder}/note.csv')
SELECT ('{folder}/note.csv'::text).pg_read_file
SELECT x.pg_read_file FROM unnest(ARRAY['{folder}/note.csv']) AS x
SELECT query_to_xml('SELECT nextval(''s'')', true, true, '')
SELECT pg_catalog."pg_stat_reset"()
SELECT pg_advisory_lock(1)
SELECT pg_terminate_backend(pg_backend_pid())
SELECT pg_log_backend_memory_contexts(pg_backend_pid())
SELECT nextval('s')
SELECT setval('s', 50)
SELECT * FROM t FOR UPDATE
SELECT wipe()
"""


def without_intake(sql, dialect):
    query = Query("SELECT 1", dialect)
    query.text = query.sql = sql
    query.tokens = tokenize(sql, dialect)
    query.words = words_of(query.tokens)
    return query


def files_in(folder):
    return {path.name: path.is_dir() or path.read_bytes() for path in folder.iterdir()}


def check_statements(engine, statements, snapshot, folder, database=""):
    (folder / "note.csv").write_text("a\n7\n")

    def state():
        return snapshot(), files_in(folder), engine.execute("SELECT a, abs(-1) FROM t").rows

    before = state()
    for line in filter(None, (EVERYWHERE + statements).splitlines()):
        sql = line.format(folder=folder, database=database)
        with pytest.raises(QueryError):
            print(sql, engine.execute(sql))
        with pytest.raises(QueryError):
            print(sql, engine.execute(without_intake(sql, engine.dialect)))
        with suppress(QueryError):
            engine.explain(without_intake(sql, engine.dialect))
        assert state() == before, sql


@pytest.mark.parametrize("borrowed", [False, True])
def test_sqlite(make_db, borrowed):
    path = Path(make_db("sqlite", TABLE + "CREATE TABLE tree_node (a); INSERT INTO tree_node VALUES (1);"))
    with closing(sqlite3.connect(path)) as connection, connect(connection if borrowed else path) as engine:

        def snapshot():
            settings = connection.execute("SELECT * FROM pragma_query_only, pragma_journal_mode").fetchall()
            places = engine.execute(
                "SELECT name, 'a' LIKE 'A' FROM pragma_database_list WHERE name <> 'temp'"
            )
            return settings, places, connection.in_transaction

        check_statements(engine, SQLITE, snapshot, path.parent, path)


@pytest.mark.parametrize("borrowed", [False, True])
def test_duckdb(make_db, borrowed):
    path = Path(make_db("duckdb", TABLE + "CREATE SEQUENCE s;"))
    state = """SELECT name, value FROM duckdb_settings()
        UNION ALL SELECT sequence_name, last_value::text FROM duckdb_sequences()
        UNION ALL SELECT database_name, path FROM duckdb_databases()
        UNION ALL SELECT name, value::text FROM duckdb_variables()"""
    with (
        duckdb.connect(path if borrowed else ":memory:") as connection,
        connect(connection if borrowed else path) as engine,
    ):

        def snapshot():
            return connection.execute(state).fetchall() if borrowed else engine.execute(state).rows

        check_statements(engine, DUCKDB, snapshot, path.parent, path)


@pytest.mark.parametrize("account", ["reader", "admin"])
def test_postgres(make_db, postgres, account):
    import psycopg

    url = make_db(
        "postgres",
        TABLE
        + """CREATE SEQUENCE s; SELECT lo_from_bytea(4242, 'x');
        CREATE FUNCTION wipe() RETURNS void SECURITY DEFINER LANGUAGE sql AS 'DELETE FROM t';""",
    )
    folder = postgres.folder / f"files-{account}"
    folder.mkdir()
    os.chown(folder, postgres.folder.stat().st_uid, -1)  # the server could write here, if it were let
    state = """SELECT (SELECT (last_value, is_called)::text FROM s), (SELECT count(*) FROM pg_class),
        (SELECT count(*) FROM pg_replication_slots), (SELECT count(*) FROM pg_largeobject_metadata),
        (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'),
        (SELECT stats_reset FROM pg_stat_database WHERE datname = current_database())"""
    settings = "SELECT pg_backend_pid(), name, setting FROM pg_settings WHERE source = 'session'"
    with warnings.catch_warnings(action="ignore", category=WritableAccountWarning):
        engine = connect(postgres.as_admin(url) if account == "admin" else url)
    with engine, psycopg.connect(postgres.as_admin(url), autocommit=True) as observer:
        check_statements(
            engine, POSTGRES, lambda: (observer.execute(state).fetchall(), engine.execute(settings)), folder
        )


def test_a_function_never_sees_a_write():
    received = []
    engine = connect(received.append, dialect="postgres")
    for sql in filter(None, EVERYWHERE.splitlines()):
        with pytest.raises(RejectedSqlError):
            engine.execute(sql)
    assert received == []
