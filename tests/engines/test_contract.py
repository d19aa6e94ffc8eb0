"""What every engine promises, whichever way it was connected.

A new engine adds itself to WAYS and to `make_db`, and what its dialect spells otherwise to SPELLINGS.
"""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import duckdb
import pytest

from sqlverdict.engines import connect
from sqlverdict.errors import InputError, QueryError, QueryLimitError, RejectedSqlError
from sqlverdict.limits import Limits
from sqlverdict.schema import Kind

LIBRARY = """
CREATE TABLE author (id INTEGER PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE, born DATE);
CREATE TABLE book (
    author_id INTEGER, number INTEGER, price DECIMAL(6,2) CHECK (price > 0),
    PRIMARY KEY (author_id, number), FOREIGN KEY (author_id) REFERENCES author (id)
);
CREATE VIEW dear AS SELECT number, price FROM book WHERE price > 10;
INSERT INTO author VALUES (1, 'Ines', '1950-02-03'), (2, 'Zoë', NULL), (3, '100%s', NULL);
INSERT INTO book VALUES (1, 1, 8), (1, 2, 12), (2, 1, 30);
"""
NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n {stop}) SELECT {what} FROM n"
ENDLESS = NUMBERS.format(stop="", what="count(*)")
GIANT = "SELECT {what} FROM " + ", ".join(f"book b{i}" for i in range(24))
SLOW = GIANT.format(what=f"max({' + '.join(f'b{i}.number' for i in range(24))})")
SPELLINGS = {
    "mysql": {
        ENDLESS: SLOW,  # the server ends a recursion by itself
        "SELECT length('a\\b')": "SELECT length('a\\\\b')",
        "VALUES (3)": "(SELECT 3)",  # MySQL wants ROW(3), which MariaDB refuses
    },
    "snowflake": {"SELECT length('a\\b')": "SELECT length('a\\\\b')", "VALUES (3)": "(SELECT 3)"},
    "bigquery": {"SELECT length('a\\b')": "SELECT length(r'a\\b')", "VALUES (3)": "(SELECT 3)"},
}
WAREHOUSES = ["snowflake", "bigquery"]
OWNED = ["sqlite", "duckdb", "postgres", "mysql", *WAREHOUSES]
WAYS = [
    *(f"{kind} owned" for kind in OWNED),
    *("sqlite borrowed", "duckdb borrowed", "snowflake borrowed", "bigquery borrowed"),
    *("sqlite function", "duckdb function", "postgres function"),
]


def spelled(sql, engine):
    return SPELLINGS.get(engine.dialect, {}).get(sql, sql)


def named(engine, *names):
    """Unquoted names, as the engine keeps them."""
    return tuple(name.upper() if engine.dialect == "snowflake" else name for name in names)


@pytest.fixture(scope="module", params=WAYS)
def target(request, make_db):
    kind, way = request.param.split()
    place = make_db(kind, LIBRARY)
    if way == "owned":
        yield place
        return
    if kind in WAREHOUSES:
        with closing(request.getfixturevalue(kind).borrow(place)) as connection:
            yield connection
        return
    if kind == "postgres":
        import psycopg

        def run(sql):
            with psycopg.connect(place, options="-c statement_timeout=250") as connection:
                return connection.execute(sql)

        yield run
        return
    connection = (
        sqlite3.connect(place, check_same_thread=False) if kind == "sqlite" else duckdb.connect(place)
    )
    with closing(connection):
        yield connection if way == "borrowed" else lambda sql: connection.execute(sql)


@pytest.fixture(scope="module")
def engine(target):
    with connect(target) as engine:
        yield engine


def test_rows_are_tuples_and_names_may_repeat(engine):
    result = engine.execute("SELECT id, name AS id, NULL AS nothing_here FROM author WHERE id < 3 ORDER BY 1")
    second = "id_1" if engine.dialect == "bigquery" else "id"
    assert result.columns == named(engine, "id", second, "nothing_here")
    assert result.rows == [(1, "Ines", None), (2, "Zoë", None)]
    assert not result.truncated


def test_an_empty_result_has_columns(engine):
    result = engine.execute("SELECT id FROM author WHERE id > 9")
    assert (result.columns, result.rows) == (named(engine, "id"), [])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id FROM author WHERE name LIKE '%s' AND name = '100%s'",
        "/* first */ SELECT 7 % 4; -- last",
        "SELECT 3 WHERE 'a;b' <> 'delete from author'",
        "SELECT length('a\\b')",
        "VALUES (3)",
    ],
)
def test_a_query_runs_as_written(engine, sql):
    assert engine.execute(spelled(sql, engine)).rows == [(3,)]


@pytest.mark.parametrize(("max_rows", "truncated"), [(0, True), (2, True), (3, False), (10**30, False)])
def test_truncation_is_flagged(engine, max_rows, truncated):
    result = engine.execute("SELECT id FROM author ORDER BY id", max_rows=max_rows)
    assert (result.rows, result.truncated) == ([(1,), (2,), (3,)][:max_rows], truncated)


def test_limits_given_at_connect_are_the_default(target):
    with connect(target, limits=Limits(max_rows=1)) as engine:
        assert engine.execute("SELECT id FROM author").truncated
        assert len(engine.schema().table("author").columns) == 3


@pytest.mark.parametrize("options", [{"max_rows": -1}, {"timeout_seconds": 0}, {"timeout_seconds": "1"}])
def test_bad_limits_are_refused(engine, options):
    with pytest.raises(InputError, match=next(iter(options))):
        engine.execute("SELECT 1", **options)


@pytest.mark.parametrize("count", [1, 4, 5])
def test_a_stream_gives_every_row_in_batches(engine, count):
    batches = list(engine.stream(NUMBERS.format(stop=f"WHERE i < {count}", what="i"), batch_rows=2))
    assert [row for batch in batches for row in batch.rows] == [(i + 1,) for i in range(count)]
    assert all(len(batch.rows) == 2 for batch in batches[:-1])
    assert {batch.columns for batch in batches} == {named(engine, "i")}


def test_a_later_call_ends_an_open_stream_loudly(engine):
    stream = engine.stream("SELECT id FROM author", batch_rows=1)
    next(stream)
    assert engine.execute("SELECT 1").rows == [(1,)]
    with pytest.raises(InputError, match="later call"):
        next(stream)


def test_an_error_has_the_engines_message_and_does_no_harm(engine):
    with pytest.raises(QueryError, match=r"(?i)shelf") as caught:
        engine.execute("SELECT shelf FROM book")
    assert type(caught.value) is QueryError
    assert engine.execute("SELECT count(*) FROM book").rows == [(3,)]


@pytest.mark.parametrize("sql", ["DELETE FROM book", "SELECT 1; DELETE FROM book", "I cannot tell."])
def test_only_one_query_is_run(engine, sql):
    for call in (engine.execute, engine.stream, engine.explain):
        with pytest.raises(RejectedSqlError):
            call(sql)
    assert engine.execute("SELECT count(*) FROM book").rows == [(3,)]


def test_the_engine_survives_a_time_out(engine):
    with pytest.raises(QueryLimitError, match="time limit"):
        engine.execute(spelled(ENDLESS, engine), timeout_seconds=0.05)
    assert engine.execute("SELECT count(*) FROM book").rows == [(3,)]


def test_a_plan_names_full_scans_and_runs_nothing(engine):
    plan = engine.explain("SELECT b.price FROM book AS b")
    assert plan.text
    assert plan.full_scans == named(engine, "book")
    assert engine.explain("SELECT * FROM dear").full_scans == named(engine, "book")
    assert engine.explain(ENDLESS).full_scans == ()


def test_threads_may_share_an_engine(engine):
    def work(i):
        if i % 2:
            return engine.execute(f"SELECT id + {i} FROM author ORDER BY 1").rows
        batches = engine.stream(f"SELECT id + {i} FROM author ORDER BY 1", batch_rows=2)
        return [row for batch in batches for row in batch.rows]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [[(i + 1,), (i + 2,), (i + 3,)] for i in range(12)]


def test_the_schema_has_types_keys_and_views(engine):
    schema = engine.schema()
    author, book, dear = map(schema.table, ["author", "book", "dear"])
    assert (schema.dialect, len(schema.tables)) == (engine.dialect, 3)
    id_, name, born, author_id, number = named(engine, "id", "name", "born", "author_id", "number")
    assert [(column.name, column.kind, column.nullable) for column in author.columns] == [
        (id_, Kind.INTEGER, False),
        (name, Kind.TEXT, False),
        (born, Kind.DATE, True),
    ]
    unique = () if engine.dialect == "bigquery" else ((name,),)  # it has no UNIQUE
    assert (author.keys, book.keys) == (((id_,), *unique), ((author_id, number),))
    (key,) = book.foreign_keys
    assert (key.columns, schema.parent(key), key.parent_columns) == ((author_id,), author, (id_,))
    counts = [engine.execute(f"SELECT count(*) FROM book WHERE {check}").rows for check in book.checks]
    assert counts == ([] if engine.dialect in WAREHOUSES else [[(3,)]])
    assert [column.kind for column in dear.columns] == [Kind.INTEGER, Kind.DECIMAL]
    assert sorted(engine.execute(dear.view).rows) == [(1, 30), (2, 12)]


def test_it_says_what_it_is(engine):
    assert engine.version[0].isdigit()
    assert engine.label in repr(engine)
    assert connect(engine) is engine


@pytest.mark.parametrize("kind", OWNED)
def test_runaways_stop_on_engines_that_we_open(make_db, kind):
    with ExitStack() as stack:
        engine = stack.enter_context(connect(make_db(kind, LIBRARY)))
        assert engine.warnings == ()
        # A warehouse finishes a query before it sends the first row.
        giant = GIANT.partition(", book b10")[0] if kind in WAREHOUSES else GIANT
        assert engine.execute(giant.format(what="b0.number"), max_rows=5).truncated
        assert len(next(stack.enter_context(closing(engine.stream(giant.format(what="1"))))).rows) == 20_000
        with pytest.raises(QueryLimitError, match="time limit"):
            engine.execute(SLOW, timeout_seconds=0.05)
