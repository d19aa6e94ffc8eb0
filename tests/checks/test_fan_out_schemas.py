"""Fan-out where the kind of table decides: catalogues, histories and daily rates."""

import pytest

from sqlverdict import verify

SCHEMA = """
CREATE TABLE plans (id INT PRIMARY KEY, monthly_fee INT, units_sold INT);
CREATE TABLE branch (id INT PRIMARY KEY, monthly_fee INT);
CREATE TABLE member (
    id INT PRIMARY KEY, plan_id INT REFERENCES plans (id), branch_id INT REFERENCES branch (id),
    dues INT, joined_on DATE
);
CREATE TABLE address (id INT PRIMARY KEY, member_id INT REFERENCES member (id), since DATE, until DATE);
"""
HISTORY = "SELECT SUM(m.dues) FROM member m JOIN address a ON a.member_id = m.id"


@pytest.mark.parametrize(
    ("sql", "decision"),
    [
        ("SELECT SUM(p.monthly_fee) FROM member m JOIN plans p ON p.id = m.plan_id", "deliver"),
        ("SELECT SUM(p.units_sold) FROM member m JOIN plans p ON p.id = m.plan_id", "review"),
        ("SELECT SUM(b.monthly_fee) FROM member m JOIN branch b ON b.id = m.branch_id", "review"),
        (f"{HISTORY} AND m.joined_on BETWEEN a.since AND a.until", "deliver"),
        (f"{HISTORY} AND m.joined_on >= a.since AND (m.joined_on < a.until OR a.until IS NULL)", "deliver"),
        (f"{HISTORY} AND m.joined_on >= a.since", "review"),
    ],
)
def test_decision(sql, decision):
    assert verify(sql, schema=SCHEMA).decision == decision


@pytest.mark.parametrize(("condition", "decision"), [("", "review"), ("AND r.day = s.day", "deliver")])
def test_a_daily_rate_must_be_joined_on_its_day(make_db, condition, decision):
    script = """
    CREATE TABLE sale (id INT PRIMARY KEY, currency TEXT, day DATE, amount INT);
    CREATE TABLE fx (currency TEXT, day DATE, rate REAL, PRIMARY KEY (currency, day));
    INSERT INTO sale VALUES (1, 'EUR', '2025-01-01', 10);
    INSERT INTO fx VALUES ('EUR', '2025-01-01', 1.1), ('EUR', '2025-01-02', 1.2);
    """
    sql = f"SELECT SUM(s.amount * r.rate) FROM sale s JOIN fx r ON r.currency = s.currency {condition}"

    assert verify(sql, connector=make_db("sqlite", script)).decision == decision
