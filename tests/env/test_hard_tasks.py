"""Tasks whose own data or schema could mislead the reward."""

import sqlite3
from contextlib import closing
from itertools import product

import pytest

from sqlverdict.env import SQLQueryEnv, load_tasks
from sqlverdict.env.databases import open_stress_database
from sqlverdict.env.stress import DIVISORS, STYLES
from sqlverdict.sql.query import Query

AWKWARD = """
version: 1
databases:
  d:
    ddl: |
      CREATE TABLE teams (id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, dbstatus INTEGER NOT NULL);
      CREATE TABLE nothing_yet (note TEXT);
      CREATE TABLE scores (
        team INTEGER NOT NULL REFERENCES teams DEFERRABLE INITIALLY DEFERRED,
        round INTEGER NOT NULL,
        points REAL CHECK (points BETWEEN 0 AND 50),
        PRIMARY KEY (team, round)
      ) WITHOUT ROWID;
    tables:
      teams: {rows: 20, columns: {code: "T{n}", dbstatus: [0, 1]}}
      nothing_yet: {rows: 0, columns: {note: [a]}}
      scores:
        rows: 80
        columns: {team: {min: 1, max: 8}, round: "{n}", points: {min: 0, max: 50, step: 0.01}}
tasks:
  - id: totals
    db: d
    objective: Total the points of each team whose dbstatus is not 0.
    reference: SELECT code, SUM(points) FROM teams JOIN scores ON team = id WHERE dbstatus <> 0 GROUP BY code
"""


@pytest.fixture
def awkward(tmp_path):
    (tmp_path / "tasks.yaml").write_text(AWKWARD)
    return load_tasks(tmp_path / "tasks.yaml")


def test_stress_rows_keep_to_the_schema_and_its_types(awkward):
    task = awkward["totals"]
    for style, divisor in product(range(len(STYLES)), DIVISORS):
        engine = open_stress_database(task.database, Query(task.references[0], "sqlite"), style, divisor)
        assert engine.execute("SELECT DISTINCT typeof(dbstatus) FROM teams").rows == [("integer",)]
        linked = "SELECT DISTINCT team IN (SELECT id FROM teams), typeof(round) FROM scores"
        assert engine.execute(linked).rows == [(1, "integer")]


def test_a_column_may_begin_like_an_internal_table(awkward):
    env = SQLQueryEnv(awkward)
    env.reset()
    sql = "SELECT code, SUM(points) FROM scores JOIN teams ON team = id WHERE dbstatus GROUP BY id"
    assert env.step(sql).observation.reward_breakdown.correctness == 1


def environment_of(folder, reference, *scripts):
    (folder / "shops").mkdir()
    for name, script in zip(("shops", "hidden"), scripts, strict=False):
        with closing(sqlite3.connect(folder / "shops" / f"{name}.sqlite")) as connection:
            connection.executescript(script)
    (folder / "dev.json").write_text(f'[{{"db_id": "shops", "question": "?", "query": "{reference}"}}]')
    return SQLQueryEnv(load_tasks(folder / "dev.json", db=folder))


SHOPS = "CREATE TABLE shops (id INTEGER PRIMARY KEY, district TEXT);" + "".join(
    f"INSERT INTO shops VALUES ({n}, 'District {n}');" for n in range(40)
)


def test_no_rows_is_wrong_even_where_the_observed_facts_allow_no_other_answer(tmp_path):
    env = environment_of(tmp_path, "SELECT district FROM shops GROUP BY 1 HAVING COUNT(*) > 1", SHOPS)
    env.reset()
    assert env.step("SELECT district FROM shops WHERE 0").reward <= 0.5
    assert env.step("SELECT district FROM shops GROUP BY district HAVING SUM(1) >= 2").reward == 1


def test_a_reference_that_fails_on_hidden_rows_neither_shows_them_nor_blames_the_query(tmp_path):
    visible, hidden = (SHOPS + f"UPDATE shops SET district = '{path}'" for path in ("$", "secret"))
    env = environment_of(tmp_path, "SELECT json_extract('1', district) FROM shops", visible, hidden)
    env.reset()
    observation, reward, _ = env.step("SELECT json_extract('1', district) FROM shops")
    assert reward == 1
    assert "secret" not in str(observation)
