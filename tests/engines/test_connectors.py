"""VeriSQL's connector classes, made and called as its users do."""

import sqlite3
from contextlib import closing

import duckdb
import pytest

from sqlverdict import connect, verify, verify_equivalence
from sqlverdict.connectors import (
    BigQueryConnector,
    ColumnStats,
    DuckDBConnector,
    PostgresConnector,
    SnowflakeConnector,
)

SCRIPT = """CREATE TABLE song (id INTEGER PRIMARY KEY, plays INTEGER);
INSERT INTO song VALUES (1, 5), (2, 9), (3, 9), (4, NULL)"""


@pytest.fixture(scope="module", params=["duckdb", "postgres", "snowflake", "bigquery"])
def connector(request, make_db):
    place = make_db(request.param, SCRIPT)
    name = place.split("/")[3].partition("?")[0]
    if request.param == "duckdb":
        made = DuckDBConnector.from_path(place)
    elif request.param == "postgres":
        import psycopg

        with psycopg.connect(place) as connection:
            made = PostgresConnector(connection, schema="public")
    elif request.param == "snowflake":
        server = {"host": "127.0.0.1", "port": request.getfixturevalue("snowflake").port, "protocol": "http"}
        login = {"account": "account", "user": "reader", "password": "dummy"}
        made = SnowflakeConnector.connect(database=name, schema="PUBLIC", **login, **server)
    else:
        from google.auth.credentials import AnonymousCredentials

        server = {"api_endpoint": request.getfixturevalue("bigquery").endpoint}
        made = BigQueryConnector.connect(
            name, project="test-project", credentials=AnonymousCredentials(), client_options=server
        )
    with closing(made):
        yield made


def test_it_has_every_method_of_a_connector(connector):
    assert [name.lower() for name in connector.list_tables()] == ["song"]
    assert [name.lower() for name in connector.list_columns("song")] == ["id", "plays"]
    assert connector.list_columns("absent") == []
    assert connector.execute_readonly("SELECT id FROM song ORDER BY id", max_rows=2) == [(1,), (2,)]
    assert "song" in connector.explain("SELECT id FROM song").lower()
    assert connector.column_stats("song", "plays") == ColumnStats(5, 9, 2, 0.25)
    assert connector.column_stats("song", "absent") is None
    with pytest.raises(PermissionError):
        connector.execute_readonly("DELETE FROM song")


def test_it_serves_checks_and_proofs(connector):
    report = verify("SELECT playz FROM song", connector=connector)
    assert (report.decision, report.dialect) == ("reject", connector.dialect)
    same = verify_equivalence("SELECT id FROM song", "SELECT DISTINCT id FROM song", connector=connector)
    assert same.verdict == "equivalent"


def test_an_open_connection_stays_its_owners():
    with duckdb.connect() as connection:
        connector = DuckDBConnector(connection)
        connection.execute(SCRIPT)
        assert verify("SELECT id FROM song", connector=connector).row_count == 4
        assert connection.execute("DELETE FROM song").fetchall() == [(4,)]


class Homemade:
    """Like most, it refuses EXPLAIN as a query and has a method for it."""

    dialect = "snowflake"

    def execute_readonly(self, sql, max_rows=100):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(SCRIPT)
            return connection.execute(sql).fetchmany(max_rows)

    def list_tables(self):
        return ["song"]

    def list_columns(self, table):
        return ["id", "plays"]

    def explain(self, sql):
        return f"a plan for {sql}"


def test_a_connector_of_ones_own_is_a_target_like_any_other():
    report = verify_equivalence("SELECT id FROM song", "SELECT plays FROM song", connector=Homemade())
    assert (report.verdict, report.executed) == ("not_equivalent", True)
    with connect(Homemade()) as engine:
        assert engine.explain("SELECT 1").text == "a plan for SELECT 1"
