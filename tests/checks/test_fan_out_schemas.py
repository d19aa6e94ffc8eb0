"""Fan-out where the kind of table decides: catalogues, and histories with periods of validity."""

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
