import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import DatabaseUnavailableError, QueryError, QueryLimitError
from sqlverdict.limits import Limits

TABLE = "CREATE TABLE t (a INTEGER, copy TEXT); INSERT INTO t VALUES (1, 'x'), (2, 'y');"
COUNT = "SELECT count(*) FROM t"


@pytest.fixture(scope="module")
def path(make_db):
    return make_db("duckdb", TABLE)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT copy FROM t WHERE copy <> 'delete' AND a = 1", [("x",)]),
        ("PIVOT (SELECT a FROM t) ON a USING max(a)", [(1, 2)]),
        ("SELECT [1, 2], {'k': 1}, '[7]'::JSON ->> 0", [([1, 2], {"k": 1}, "7")]),
        ("SELECT hour(TIMESTAMPTZ '2024-01-01 00:00:00+00' AT TIME ZONE 'Asia/Tokyo')", [(9,)]),
    ],
)
def test_ordinary_queries_survive_the_lock_down(path, sql, rows):
    with connect(path) as engine:
        assert engine.execute(sql).rows == rows


def test_two_engines_share_a_file(path):
    with connect(path) as first:
        with connect(path, limits=Limits(memory_mb=100)) as second:
            assert (second.execute(COUNT).rows, second.warnings) == ([(2,)], ())
        assert first.execute(COUNT).rows == [(2,)]


@pytest.mark.parametrize(
    "options",
    [{}, {"read_only": True}, {"read_only": True, "config": {"threads": 2}}],
)
def test_a_file_that_this_process_holds_is_borrowed(path, options):
    with duckdb.connect(path, **options) as own:
        with connect(path) as engine:
            assert engine.execute(COUNT).rows == [(2,)]
            assert "already open" in engine.warnings[0]
        assert own.execute("SELECT current_setting('enable_external_access')").fetchall() == [(True,)]


def test_a_file_that_cannot_be_shared_asks_for_its_connection(path):
    with (
        duckdb.connect(path, config={"threads": 2}),
        pytest.raises(DatabaseUnavailableError, match="pass that"),
    ):
        connect(path)


def test_a_file_that_another_process_writes_is_unavailable(path):
    program = f"import duckdb; held = duckdb.connect({path!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as writer:
        writer.stdout.readline()
        with pytest.raises(DatabaseUnavailableError, match="locked by another process"):
            connect(path)
        writer.communicate(b"\n")


def test_running_out_of_memory_is_a_limit_and_spills_nothing(path):
    with connect(path, limits=Limits(memory_mb=64)) as engine:
        with pytest.raises(QueryLimitError, match="Out of Memory"):
            engine.execute("SELECT count(DISTINCT i) FROM range(100000000) r(i)")
        assert engine.execute(COUNT).rows == [(2,)]
    assert list(Path(path).parent.iterdir()) == [Path(path)]


def test_errors_in_later_batches_and_in_conversion_are_query_errors(path):
    with connect(path) as engine:
        with pytest.raises(QueryError, match="late"):
            list(engine.stream("SELECT if(i < 1500000, i, error('late')) FROM range(2000000) r(i)"))
        with pytest.raises(QueryError):
            engine.execute("SELECT to_days(2000000000)")


def test_a_borrowed_connection_shows_its_session_and_keeps_it():
    with duckdb.connect() as connection:
        connection.execute(
            "CREATE SCHEMA s; USE s; CREATE TEMP TABLE t AS SELECT 5 AS a; CREATE TABLE u (b INT)"
        )
        connection.execute('CREATE MACRO twice() AS TABLE SELECT a * 2 FROM t; CREATE TABLE "a.b" (c INT)')
        with connect(connection) as engine:
            assert engine.execute('FROM twice(), range(1) WHERE NOT EXISTS (FROM u, "a.b")').rows == [(10, 0)]
            assert [engine.schema().table(name).namespace for name in "tu"] == ["temp", "s"]
        assert connection.execute("INSERT INTO u VALUES (1)").fetchall() == [(1,)]


def test_a_borrowed_connections_transaction_is_never_put_at_risk():
    with duckdb.connect() as connection:
        connection.execute(f"BEGIN; {TABLE}")
        engine = connect(connection)
        with pytest.raises(DatabaseUnavailableError, match="open transaction"):
            engine.execute("SELECT copy::INT FROM t")
        connection.execute("COMMIT")
        assert engine.execute(COUNT).rows == [(2,)]
    with pytest.raises(DatabaseUnavailableError, match="closed"):
        engine.execute(COUNT)


def test_no_extension_is_installed(path, tmp_path):
    setting = "SELECT current_setting('autoinstall_known_extensions')"
    config = {"autoinstall_extension_repository": str(tmp_path), "extension_directory": str(tmp_path)}
    with duckdb.connect(config=config) as connection:
        for target in (path, connection):
            with connect(target) as engine:
                assert engine.execute(setting).rows == [(False,)]
                with pytest.raises(QueryError, match=r"INSTALL excel"):
                    engine.execute("SELECT excel_text(1, '0')")
        assert connection.execute(setting).fetchall() == [(True,)]
