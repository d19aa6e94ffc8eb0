import sqlite3

import pytest

from sqlverdict import Limits, QueryLimitError, RejectedSqlError
from sqlverdict.engines.sqlite import MeteredSQLiteEngine

COUNT_TO = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {}) SELECT MAX(i) FROM n"


@pytest.fixture
def engine():
    with MeteredSQLiteEngine(sqlite3.connect(":memory:", cached_statements=0), "test", Limits()) as engine:
        yield engine


def test_a_query_takes_the_same_steps_each_time_and_more_for_more_work(engine):
    (steps,) = {engine.measure(COUNT_TO.format(333), max_steps=10**6)[1] for _ in range(10)}
    assert 9 * steps < engine.measure(COUNT_TO.format(3330), max_steps=10**6)[1] < 11 * steps


def test_the_step_limit_stops_only_the_query_that_was_given_it(engine):
    with pytest.raises(QueryLimitError, match="limit of 1,000 engine steps"):
        engine.measure(COUNT_TO.format(5000), max_steps=1000)
    assert engine.execute(COUNT_TO.format(5000)).rows == [(5000,)]


def test_it_is_locked_down_as_a_file_is(engine):
    with pytest.raises(RejectedSqlError, match="SQLite refused"):
        engine.execute("SELECT * FROM pragma_journal_mode")
