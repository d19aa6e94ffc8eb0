"""A proof from observed keys shortens the search, and changes no verdict."""

import re

import pytest

from sqlverdict import grade
from sqlverdict.equivalence import ladder

PORTS = """
CREATE TABLE port (id INTEGER PRIMARY KEY NOT NULL, name TEXT, region TEXT);
INSERT INTO port VALUES (1, 'Aden', 'west'), (2, 'Brest', 'west'), (3, 'Cork', 'north'),
    (4, 'Dover', 'north'), (5, 'Emden', 'east'), (6, 'Faro', 'south');
CREATE TABLE visit (id INTEGER PRIMARY KEY NOT NULL, port_id INTEGER, tons INTEGER);
INSERT INTO visit VALUES (1, 1, 5), (2, 1, 7), (3, 2, 5), (4, 3, 9), (5, 4, 2), (6, 6, 2);
"""
PAIRS = [
    ("SELECT COUNT(tons) FROM visit", "SELECT COUNT(*) FROM visit", "visit.tons is never NULL"),
    ("SELECT COUNT(DISTINCT name) FROM port", "SELECT COUNT(*) FROM port", "port.name is unique"),
    (
        "SELECT SUM(tons) FROM visit v JOIN port p ON p.id = v.port_id",
        "SELECT SUM(tons) FROM visit",
        "every visit.port_id is in port.id",
    ),
]


@pytest.fixture(scope="module")
def db(make_db):
    return make_db("sqlite", PORTS)


def searched(verdict):
    return int(re.search(r"(\d+) generated", verdict.reason)[1])


@pytest.mark.parametrize(("sql", "reference", "fact"), PAIRS)
def test_the_same_assumptions_come_from_fewer_databases(db, monkeypatch, sql, reference, fact):
    short = grade(sql, reference, db=db)
    monkeypatch.setattr(ladder, "is_provable", lambda *_: False)
    full = grade(sql, reference, db=db)
    assert (short.outcome, short.basis) == (full.outcome, full.basis) == ("pass", "tested")
    assert set(short.assumptions) == set(full.assumptions)
    assert f"holds while {fact}" in short.assumptions
    assert searched(short) < searched(full) / 2


def test_a_larger_pair_gets_more_databases(db, monkeypatch):
    monkeypatch.setattr(ladder, "is_provable", lambda *_: False)
    plain = grade("SELECT COUNT(tons) FROM visit", "SELECT COUNT(*) FROM visit", db=db)
    within = " FROM visit WHERE id > 0 AND id < 900 AND id <> 77"
    assert searched(grade(f"SELECT COUNT(tons){within}", f"SELECT COUNT(*){within}", db=db)) > searched(plain)


def test_a_column_that_was_seen_to_repeat_is_no_key(db):
    sql = "SELECT DISTINCT region FROM port WHERE id > 4"
    assert grade(sql, "SELECT region FROM port WHERE id > 4", db=db).outcome == "fragile"
