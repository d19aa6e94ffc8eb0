import json
from pathlib import Path

import pytest

from sqlverdict import InputError
from sqlverdict.env import Action, SQLQueryEnv, SQLReward, load_tasks

SAMPLE = Path(__file__).with_name("sample_tasks_v1.yaml")
FIRST_BOOK = {"id": 1, "shelf": 4, "title": "Book 1", "genre": "crime", "price": 27.5, "added": "2020-02-06"}
PETS = """
CREATE TABLE pets (id INTEGER PRIMARY KEY, name TEXT, age INTEGER);
CREATE TABLE vets (id INTEGER PRIMARY KEY);
INSERT INTO pets VALUES (1, 'Rex', 2), (2, 'Tom', 7), (3, 'Kit', 9), (4, 'Dot', 1), (5, 'Pip', 3);
"""
SUITE = """
version: 1
tables: [pets]
cases:
  - {id: old, question: Which pets are over five, reference: SELECT name FROM pets WHERE age > 5}
  - {id: oldest, question: Who is oldest, reference: SELECT name FROM pets ORDER BY age DESC LIMIT 1}
  - {id: either, question: Name or number them, reference: [SELECT id FROM pets, SELECT name FROM pets]}
  - {id: broken, question: What colours, reference: SELECT colour FROM pets}
  - {id: no_reference, question: Will it rain, expect: {type: cannot_answer}}
"""


@pytest.fixture
def suite(tmp_path, make_db):
    (tmp_path / "suite.yaml").write_text(SUITE)
    return load_tasks(tmp_path / "suite.yaml", db=make_db("sqlite", PETS))


@pytest.mark.parametrize(
    ("task", "tables", "rows"),
    [
        ("task_salary_agg", ["employees"], 500),
        ("task_top_customers", ["customers", "orders"], 2300),
        ("task_user_retention", ["event_logs", "sessions", "users"], 5600),
    ],
)
def test_the_built_in_tasks_have_their_tables_and_rows(env, task, tables, rows):
    seen = env.reset(task)
    assert sorted(table["name"] for table in seen.schema) == sorted(seen.sample_data) == tables
    assert sum(table["row_count"] for table in seen.schema) == rows


def test_a_version_1_file_gives_the_rows_that_it_always_gave():
    env = SQLQueryEnv(load_tasks(SAMPLE))
    assert env.reset().sample_data["books"][0] == FIRST_BOOK
    assert env.reset(seed=1).sample_data["books"][0] != FIRST_BOOK
    assert env.step(Action("SELECT title FROM books WHERE 10 > price", "why not")).reward == 1


def test_an_episode_ends_after_max_steps_and_then_refuses():
    env = SQLQueryEnv(load_tasks(SAMPLE))
    with pytest.raises(InputError, match="Reset first"):
        env.step("SELECT 1")
    env.reset().schema.clear()
    first, second = env.step({"sql": "SELECT title FROM books"}), env.step("nonsense")
    assert (first.done, second.done, len(second.observation.schema)) == (False, True, 2)
    assert (env.state().step_count, env.state().best_reward) == (2, first.reward)
    with pytest.raises(InputError, match="episode is over"):
        env.step("SELECT 1")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "line 1: the task file has version 2.*Upgrade"),
        ("    hints:", "    hint:", "line 32: tasks.0.hint: unknown key"),
        ("db: library", "db: shop", "line 28: .*'shop' is not among"),
        ("min: 2,", "min: 99,", "line 21: .*price: a column takes"),
        ("title: Book", "titel: Book", "'cheap' is broken: .*no column named titel"),
        ("[title]", "[name]", "does not return the required columns"),
        ("CREATE TABLE shelves", "ATTACH ':memory:' AS x; CREATE TABLE shelves", "too many attached"),
    ],
)
def test_a_mistake_in_a_task_file_is_named(tmp_path, old, new, message):
    (tmp_path / "tasks.yaml").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        SQLQueryEnv(load_tasks(tmp_path / "tasks.yaml")).reset()


@pytest.mark.parametrize(
    ("task", "sql", "is_correct"),
    [
        ("old", "SELECT name AS any_name FROM pets WHERE NOT age <= 5", True),
        ("old", "SELECT name FROM pets WHERE age >= 5", False),
        ("old", "VALUES ('Tom'), ('Kit')", False),
        ("old", "SELECT name FROM pets WHERE age > 5 AND NOT EXISTS (SELECT 1 FROM vets)", False),
        ("oldest", "SELECT name FROM pets WHERE age = (SELECT MAX(age) FROM pets)", True),
        ("either", "SELECT name FROM pets", True),
    ],
)
def test_a_suite_becomes_tasks(suite, task, sql, is_correct):
    env = SQLQueryEnv(suite)
    assert list(env.reset(task).sample_data) == ["pets"]
    reward = env.step(sql).reward
    assert reward >= 0.75 if is_correct else reward <= 0.5


def test_a_benchmark_holds_out_whole_databases_and_hides_its_variants(tmp_path, make_db):
    cases = []
    for name in "abcdefghij":
        (tmp_path / name).mkdir()
        Path(make_db("sqlite", PETS)).rename(tmp_path / name / f"{name}.sqlite")
        cases += [
            {"db_id": name, "question": q, "query": "SELECT name FROM pets"} for q in ("Who?", "Names?")
        ]
    Path(make_db("sqlite", PETS + "UPDATE pets SET age = age * age")).rename(tmp_path / "a" / "more.sqlite")
    (tmp_path / "dev.json").write_text(json.dumps(cases))
    train, held = (load_tasks(tmp_path / "dev.json", db=tmp_path, split=s) for s in ("train", "held-out"))
    assert len(train) + len(held) == len(cases)
    assert {task.database for task in train.values()}.isdisjoint(task.database for task in held.values())
    env = SQLQueryEnv({**train, **held})
    env.reset("0")
    assert env.step("SELECT name FROM pets WHERE hex(age) <> '3831'").reward < 0.5


def test_a_missing_database_breaks_only_its_own_tasks(tmp_path, make_db):
    Path(make_db("sqlite", PETS)).rename(tmp_path / "a.sqlite")
    cases = [{"db_id": name, "question": "Who?", "query": "SELECT name FROM pets"} for name in "ab"]
    (tmp_path / "dev.json").write_text(json.dumps(cases))
    tasks = load_tasks(tmp_path / "dev.json", db=tmp_path)
    assert [row["task_id"] for row in SQLReward(tasks).dataset()] == ["0"]
    with pytest.raises(InputError, match="'1' is broken: the folder has no database"):
        SQLQueryEnv(tasks).reset("1")


def test_a_suite_needs_a_sqlite_database(tmp_path, make_db):
    (tmp_path / "suite.yaml").write_text(SUITE)
    with pytest.raises(InputError, match="names no database"):
        load_tasks(tmp_path / "suite.yaml")
    with pytest.raises(InputError, match="not a SQLite database"):
        load_tasks(tmp_path / "suite.yaml", db=make_db("duckdb", PETS))


def test_the_reward_function_takes_a_batch_as_trl_gives_it(suite):
    right = "Here it is:\n```sql\nSELECT name FROM pets WHERE age > 5\n```"
    with SQLReward(suite, jobs=2) as reward:
        rewards = reward(
            prompts=["?"] * 5,
            completions=[right, [{"role": "assistant", "content": right}], "No idea.", right, right],
            completion_ids=[[1]] * 5,
            task_id=["old", "old", "old", "broken", "oldest"],
            trainer_state=None,
        )
        assert rewards[:4] == [1, 1, 0, None]
        assert 0 < rewards[4] < 0.5
        with pytest.raises(InputError, match="task_id column"):
            reward(prompts=["?"], completions=[right])


def test_the_dataset_has_a_prompt_for_each_task_and_seed():
    rows = SQLReward(load_tasks(SAMPLE)).dataset(seeds=range(2))
    assert [(row["task_id"], row["seed"]) for row in rows] == [("cheap", 0), ("cheap", 1)]
    assert "CREATE TABLE books" in rows[0]["prompt"][0]["content"]
    assert rows[0]["prompt"] != rows[1]["prompt"]
