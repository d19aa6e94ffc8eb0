"""Exactly one query gets through, as written. Everything else is refused with its reason."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sqlverdict.errors import QueryError, QueryLimitError, RejectedSqlError
from sqlverdict.sql.query import Query


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("duckdb", "SELECT replace(note, ';', '') FROM t UNION ALL SELECT 'drop table t; --'"),
        ("duckdb", "(SELECT 1) UNION (SELECT 2)"),
        ("duckdb", "FROM t SELECT a"),
        ("duckdb", "UNPIVOT t ON a, b INTO NAME part VALUE amount"),
        ("duckdb", "WITH query(a) AS (SELECT 1) SELECT * FROM query"),
        ("duckdb", "WITH copy AS (SELECT 1), merge AS (SELECT 2) SELECT * FROM copy, merge"),
        ("duckdb", "WITH a AS (SELECT 1) SELECT (replace(b, 'x', 'y')) AS update FROM a"),
        ("postgres", 'SELECT t.update, "delete", t.query FROM t WHERE note = $$; DELETE FROM t$$'),
        ("postgres", "SELECT SUBSTRING(a FROM 1 FOR 2) FROM unnest(b) WITH ORDINALITY AS u(a, n)"),
        ("postgres", "SELECT CAST(a AS TIMESTAMP WITH TIME ZONE) FROM t ORDER BY a DESC NULLS LAST"),
        ("postgres", "SELECT a FROM t ORDER BY a FETCH FIRST 2 ROWS WITH TIES"),
        ("postgres", "SELECT current_user"),
        ("postgres", "TABLE t"),
        ("postgres", "SELECT * FROM pg_catalog.pg_replication_slots"),
        ("sqlite", "VALUES (1, 2)"),
        ("sqlite", "SELECT a FROM t ORDER /* newest first */ BY b"),
        ("sqlite", "SELECT a, -- was {# b #} and /*! c */\n d /* {# e #} */ FROM t"),
        ("postgres", "SELECT SUBSTRING(a FROM 1 FOR no) FROM t"),
        ("duckdb", "SELECT [key FOR key, n IN a] FROM t"),
        ("sqlite", "SELECT NULL"),
        ("sqlite", "SELECT a FROM theatres the WHERE the.b = 1"),
        ("sqlite", "SELECT a FROM t WHERE CAST(a AS UNSIGNED BIG INT) NOT NULL"),
        ("tsql", "SELECT TOP 3 a FROM t WITH (NOLOCK)"),
        ("mysql", "SELECT INSERT(a, 1, 2, 'x') FROM t GROUP BY a WITH ROLLUP"),
    ],
)
def test_a_query_passes_unchanged(dialect, sql):
    assert Query(sql, dialect).sql == sql


def test_a_byte_order_mark_is_dropped():
    assert Query("\ufeffSELECT 1").sql == "SELECT 1"


def test_only_outer_comments_and_semicolons_are_dropped():
    assert Query("-- why\nSELECT a -- one\nFROM t; -- done\n;").sql == "SELECT a -- one\nFROM t"


@pytest.mark.parametrize(
    ("dialect", "sql", "kind"),
    [
        ("duckdb", "", "empty"),
        ("duckdb", " ; -- nothing", "empty"),
        ("duckdb", "SELECT 1; SELECT 2", "several_statements"),
        ("duckdb", "EXPLAIN SELECT 1; DELETE FROM t", "several_statements"),
        ("snowflake", "SELECT 1 ->> DELETE FROM t", "several_statements"),
        ("duckdb", "drop table t", "write"),
        ("sqlite", "REPLACE INTO t VALUES (1)", "write"),
        ("sqlite", "WITH a AS (SELECT 1) DELETE FROM t", "write"),
        ("sqlite", "SELECT load_extension('x')", "write"),
        ("duckdb", "WITH a AS (COPY t TO 'f') SELECT 1", "write"),
        ("duckdb", "FROM enable_logging()", "write"),
        ("postgres", "WITH a AS MATERIALIZED (UPDATE t SET b = 1 RETURNING b) SELECT * FROM a", "write"),
        ("postgres", "WITH a AS (WITH b AS (SELECT 1) DELETE FROM t RETURNING *) SELECT 1", "write"),
        ("postgres", "WITH a AS (SELECT 1) (UPDATE t SET b = 1) ; SELECT 1", "several_statements"),
        ("postgres", "SELECT * INTO u FROM t", "write"),
        ("postgres", "SELECT * FROM t FOR NO KEY UPDATE", "write"),
        ("postgres", """SELECT pg_catalog."nextval" ('s')""", "write"),
        ("postgres", "SELECT ('f'::text).pg_read_file", "write"),
        ("postgres", "SELECT x.pg_read_file FROM unnest(ARRAY['f']) AS x", "write"),
        ("postgres", 'SELECT U&"next\\0076al"(1)', "write"),
        ("mysql", "SELECT 1 /*! INTO OUTFILE 'f' */", "write"),
        ("mysql", "SELECT 1 # /*\n /*! INTO OUTFILE 'f' */", "write"),
        ("postgres", "SELECT * FROM t FOR KEY SHARE", "write"),
        ("mysql", "SELECT a FROM t LOCK IN SHARE MODE", "write"),
        ("tsql", "SELECT 1 DROP TABLE t", "write"),
        ("tsql", "SELECT 1 UPDATE t SET a = 1", "write"),
        ("duckdb", "hello", "not_sql"),
        ("duckdb", "N/A", "not_sql"),
        ("duckdb", "SELECT", "not_sql"),
        ("duckdb", "Show me the revenue", "not_sql"),
        ("duckdb", "Select the answer", "not_sql"),
        ("duckdb", "select one from the list", "not_sql"),
        ("duckdb", "Select all customers", "not_sql"),
        ("duckdb", "With this schema I cannot say", "not_sql"),
        ("duckdb", "From what I can see there is no such data", "not_sql"),
        ("duckdb", "Values are missing", "not_sql"),
        ("duckdb", "Table not found", "not_sql"),
        ("sqlite", "```sql\nSELECT 1\n```", "not_sql"),
        ("duckdb", "SELECT 'open", "not_sql"),
        ("duckdb", "SELECT 1\0; DROP TABLE t", "not_sql"),
        ("duckdb", "SELECT '\ud800'", "not_sql"),
    ],
)
def test_anything_else_is_refused(dialect, sql, kind):
    with pytest.raises(RejectedSqlError) as refusal:
        Query(sql, dialect)
    assert refusal.value.kind == kind


def test_a_refusal_names_the_place():
    with pytest.raises(RejectedSqlError, match="line 2, column 3"):
        Query("SELECT a\n  INTO b FROM t", "postgres")


@pytest.mark.parametrize(
    ("make", "allowed", "refused", "limit"),
    [
        (lambda n: "SELECT '" + "x" * n + "'", 150_000, 250_000, "characters"),
        (lambda n: "SELECT " + "(" * n + "1" + ")" * n, 40, 20_000, "nests"),
        (lambda n: "SELECT * FROM (" * n + "SELECT 1" + ")" * n, 40, 10_000, "nests"),
        (lambda n: "SELECT " + "CASE WHEN a THEN " * n + "1" + " END" * n, 40, 5_000, "nests"),
        (lambda n: "SELECT " + "NOT " * n + "1", 40, 20_000, "nests"),
        (lambda n: "SELECT 1 FROM t WHERE " + " AND ".join(["a = 1"] * n), 900, 5_000, "operators"),
        (lambda n: "SELECT 1 FROM t" + " JOIN t" * n, 8, 18, "parse cost"),
        (lambda n: "SELECT " + "DATE(" * n + "a" + ")" * n + " FROM t", 8, 18, "parse cost"),
        (lambda n: "SELECT " + "ARRAY[" * n + "1" + "]" * n, 8, 18, "parse cost"),
    ],
)
def test_limits_are_checked_before_parsing(make, allowed, refused, limit):
    assert Query(make(allowed)).tree is not None
    with pytest.raises(QueryLimitError, match=limit):
        Query(make(refused))


def test_long_ordinary_queries_are_within_the_limits():
    joins = "".join(f" JOIN t{n} ON t{n}.a = t.a" for n in range(60)) + " CROSS JOIN u" * 30
    assert Query(f"SELECT 1 FROM t{joins} WHERE a IN ({', '.join(map(str, range(10_000)))})").tree is not None


PIECES = (
    "SELECT WITH AS FROM ( ) , ; . * a 1 'x' ORDER BY LIMIT OFFSET TOP UNION CASE END JOIN ON now date -- /*"
)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES.split()), max_size=14), st.sampled_from(["sqlite", "postgres", "tsql"])
)
def test_any_text_is_refused_or_can_be_analysed(pieces, dialect):
    try:
        query = Query("SELECT " + " ".join(pieces), dialect)
    except QueryError:
        return
    assert all(
        query.start <= block.start <= block.keys_end <= block.end <= query.end for block in query.blocks
    )
    assert all(query.start <= read.start <= read.end <= query.end for read in query.volatility.clock_reads)
