import pytest

from sqlverdict import connect
from sqlverdict.cases import Case, ExpectBinary
from sqlverdict.evals.allowed_tables import allowed_tables, tables_outside
from sqlverdict.evals.grade_case import grade_case
from sqlverdict.sql.query import Query

SCRIPT = """
CREATE TABLE orders (id INTEGER, pay INTEGER); CREATE TABLE pay (id INTEGER);
INSERT INTO orders VALUES (1, 1);
CREATE VIEW headcount AS SELECT COUNT(*) AS n FROM pay; CREATE VIEW all_orders AS SELECT * FROM orders;
"""
MORE = "CREATE SCHEMA archive; CREATE TABLE archive.orders (id INTEGER);"


@pytest.fixture(scope="module")
def engines(make_db):
    with connect(make_db("sqlite", SCRIPT)) as sqlite, connect(make_db("duckdb", SCRIPT + MORE)) as duckdb:
        yield {"sqlite": sqlite, "duckdb": duckdb}


@pytest.mark.parametrize(
    ("kind", "sql", "outside"),
    [
        ("sqlite", "SELECT pay, 'pay' FROM main.ORDERS AS pay", []),
        ("sqlite", "SELECT n FROM headcount", []),
        ("sqlite", "WITH pay AS (SELECT * FROM orders) SELECT * FROM pay", []),
        ("sqlite", "WITH RECURSIVE r(i) AS (SELECT 1 UNION SELECT i FROM r) SELECT * FROM r", []),
        ("sqlite", "SELECT * FROM json_each('[\"pay\"]')", []),
        ("sqlite", "SELECT * FROM all_orders", ["all_orders"]),
        ("sqlite", "SELECT (SELECT 1 FROM pay) FROM orders, absent", ["pay", "absent"]),
        ("sqlite", "WITH unused AS (SELECT * FROM pay) SELECT 1", ["pay"]),
        ("sqlite", "SELECT * FROM (WITH pay AS (SELECT 1) SELECT * FROM pay), pay", ["pay"]),
        ("sqlite", "SELECT id FROM orders WHERE id IN pay", ["pay"]),
        ("sqlite", "SELECT sql FROM sqlite_master", ["sqlite_master"]),
        ("duckdb", "WITH pay AS (SELECT * FROM pay) SELECT * FROM pay", ["pay"]),
        ("duckdb", "SELECT * FROM test.orders, test.main.orders AS o, range(3)", []),
        ("duckdb", "SELECT * FROM archive.orders", ["archive.orders"]),
        ("duckdb", "FROM pay", ["pay"]),
    ],
)
def test_tables_outside(engines, kind, sql, outside):
    schema = engines[kind].schema()
    assert (
        tables_outside(Query(sql, kind), allowed_tables(["Orders", "headcount"], schema), schema) == outside
    )


@pytest.mark.parametrize(("table", "outside"), [("orders", []), ('"PAY"', ["pay"])])
def test_in_a_query_that_cannot_be_parsed_any_mention_counts(engines, table, outside):
    query, schema = Query(f"SELECT id FROM {table} WHERE id = = 1", "sqlite"), engines["sqlite"].schema()
    assert query.tree is None
    assert tables_outside(query, allowed_tables(["orders"], schema), schema) == outside


@pytest.mark.parametrize("expected", [{"expect": ExpectBinary()}, {"references": ("SELECT 0",)}])
def test_a_right_answer_from_a_forbidden_table_fails(engines, expected):
    def judge(*tables):
        case = Case(id="1", sql="```sql\nSELECT COUNT(*) FROM pay\n```", tables=tables, **expected)
        return grade_case(case, db=engines["sqlite"])

    assert judge("pay").passed
    refused = judge("orders", "headcount")
    assert refused.outcome == "fail"
    assert refused.reason == "The candidate uses pay, but `tables` allows only orders, headcount."
    assert (judge("pya").outcome, judge("pya").reason.endswith("Did you mean 'pay'?")) == ("broken", True)
