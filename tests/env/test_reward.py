import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from sqlverdict.env import load_tasks
from sqlverdict.env.databases import open_database
from sqlverdict.sql.dialects import quote_text

TASKS = load_tasks()
QUERIES = YAML(typ="safe").load(Path(__file__).with_name("queries.yaml"))
CORRECT = [(task, sql) for task, queries in QUERIES.items() for sql in queries["correct"]]
FAULTS = [(task, name) for task, queries in QUERIES.items() for name in queries["faults"]]
SALARY = "task_salary_agg"


def reference(task):
    return TASKS[task].references[0]


def with_fault(task, name):
    old, new = QUERIES[task]["faults"][name]
    assert old in reference(task)
    return reference(task).replace(old, new)


def pasted(task):
    with open_database(TASKS[task].database, 0, 0) as visible:
        answer = visible.execute(reference(task))
    cells = [[quote_text(c, "sqlite") if isinstance(c, str) else repr(c) for c in row] for row in answer.rows]
    names = ", ".join(f"column{n} AS {name}" for n, name in enumerate(answer.columns, 1))
    return f"SELECT {names} FROM (VALUES {', '.join('(' + ', '.join(row) + ')' for row in cells)})"


@pytest.mark.parametrize("task", TASKS)
def test_the_reference_scores_one_and_ends_the_episode(play, task):
    assert play(task, reference(task))[1:] == (1.0, True)


def test_the_plainest_salary_query_scores_one(play):
    assert play(SALARY, QUERIES[SALARY]["correct"][0]).reward == 1.0


@pytest.mark.parametrize(("task", "sql"), CORRECT)
def test_other_wordings_are_fully_correct(play, task, sql):
    observation, reward, _ = play(task, sql)
    assert observation.reward_breakdown.correctness == 1, observation.feedback
    assert reward >= 0.75


@pytest.mark.parametrize(("task", "name"), FAULTS)
def test_a_planted_fault_runs_and_earns_half_at_most(play, task, name):
    observation, reward, done = play(task, with_fault(task, name))
    assert observation.last_result.error is None
    assert 0 < reward <= 0.5
    assert observation.reward_breakdown.efficiency == 0
    assert not done


@pytest.mark.parametrize(
    ("task", "slow", "exact"),
    [
        ("task_user_retention", QUERIES["task_user_retention"]["correct"][2], "AVG(duration_s) > 300"),
        ("task_optimize_above_average", TASKS["task_optimize_above_average"].slow_sql, "AVG(p.salary)"),
    ],
    ids=["fan-out", "correlated"],
)
def test_slowness_on_stress_rows_neither_fails_a_query_nor_excuses_it(play, task, slow, exact):
    rounded = exact.replace(")", "), 2)").replace("AVG", "ROUND(AVG")
    assert play(task, slow).observation.reward_breakdown.correctness == 1
    assert play(task, slow.replace(exact, rounded)).reward <= 0.5


def test_a_query_that_runs_away_only_on_stress_rows_is_not_correct(play):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n"
    escape = f"CASE WHEN (SELECT MAX(id) FROM employees) > 5000 THEN ({endless}) ELSE 1 END"
    observation, reward, _ = play(SALARY, reference(SALARY).replace("= 1", f"= {escape}"))
    assert reward <= 0.5
    assert "right on the visible data" in observation.feedback


@pytest.mark.parametrize("task", TASKS)
def test_pasted_answers_and_empty_shapes_earn_less_than_a_near_miss(play, task):
    constants = play(task, pasted(task))
    assert "right on the visible data" in constants.observation.feedback
    empty = play(task, f"SELECT * FROM ({reference(task)}) WHERE 0")
    assert empty.reward <= constants.reward < 0.4
    assert constants.reward < max(
        play(task, with_fault(task, name)).reward for name in QUERIES[task]["faults"]
    )


def test_credit_rises_as_a_query_gets_closer(play):
    queries = [
        "SELECT 1",
        "SELECT department FROM employees GROUP BY 1",
        with_fault(SALARY, "dropped filter"),
        reference(SALARY).replace(", 2)", ")"),
        with_fault(SALARY, "wrong order"),
        with_fault(SALARY, "small groups dropped"),
        QUERIES[SALARY]["correct"][4],
        reference(SALARY),
    ]
    rewards = [play(SALARY, sql).reward for sql in queries]
    assert rewards == sorted(set(rewards))


@pytest.mark.parametrize("task", [task.id for task in TASKS.values() if task.slow_sql])
def test_the_slow_query_is_correct_but_inefficient(play, task):
    observation, reward, done = play(task, TASKS[task].slow_sql)
    assert observation.reward_breakdown.correctness == 1
    assert observation.reward_breakdown.efficiency < 0.3
    assert 0.75 <= reward < 0.85
    assert not done


def test_a_shortcut_for_the_visible_rows_gains_no_efficiency(play):
    task = "task_optimize_month_filter"
    first = play(task, "SELECT amount FROM orders WHERE id = 1").observation.last_result.rows[0][0]
    is_visible = f"(SELECT TOTAL(amount) FROM orders WHERE id = 1) = {first}"
    slow = TASKS[task].slow_sql.replace("WHERE", f"WHERE id > IIF({is_visible}, 1e9, -1e9) AND id < 1e9 AND")
    observation, reward, _ = play(task, f"{pasted(task)} WHERE {is_visible} UNION ALL {slow}")
    assert observation.last_plan.estimated_cost < 1
    assert reward < 0.85


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM employees",
        "SELECT 1; SELECT 2",
        "SELECT nope FROM employees",
        "",
        "SELECT * FROM sqlite_master",
        "SELECT * FROM 'SQLITE_schema'",
        "SELECT * FROM pragma_database_list",
        "SELECT * FROM sqlite_stmt",
        "SELECT sqlite_version()",
        "SELECT total_changes()",
        "SELECT random()",
        'SELECT "random"()',
        "SELECT date('now')",
        "SELECT date('n' || 'ow')",
        "SELECT julianday(x'6e6f77')",
        "SELECT zeroblob(100000000)",
        "SELECT 1" + " + 1" * 6000,
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n",
    ],
    ids=lambda sql: sql[:40],
)
def test_bad_unfair_and_runaway_sql_earns_nothing_and_says_why(play, sql):
    observation, reward, _ = play(SALARY, sql)
    assert reward == 0
    assert observation.last_result.error == observation.feedback
    assert "time limit" not in observation.feedback
    assert "user-defined" not in observation.feedback


SMALL = "(SELECT COUNT(*) FROM employees) < 150"


@pytest.mark.parametrize(
    "ending",
    [
        f"HAVING COUNT(*) > 1 OR IIF({SMALL}, abs(-9223372036854775807 - COUNT(*)), 0) ORDER BY 2 DESC",
        "HAVING COUNT(*) > 1 ORDER BY 2 DESC LIMIT 1000 OFFSET (SELECT 0)",
        "HAVING COUNT(*) > (SELECT 1 FROM (VALUES (1), (1)) ORDER BY column1 LIMIT 1) ORDER BY 2 DESC",
        f"ORDER BY CASE WHEN {SMALL} THEN 0 ELSE avg_salary END DESC",
    ],
    ids=["fails on small tables", "unreadable offset", "a tie of its own", "sorts only large tables"],
)
def test_confusing_the_search_is_no_way_to_pass_it(play, ending):
    observation, reward, _ = play(SALARY, reference(SALARY).replace("ORDER BY avg_salary DESC", ending))
    assert "right on the visible data" in observation.feedback
    assert reward <= 0.5


@pytest.mark.parametrize("call", ["date('n' || 'ow')", '"random"()'])
def test_the_search_has_no_chance_or_clock_either(play, call):
    only_there = f"IIF((SELECT COUNT(*) FROM employees) < 20, {call}, 0) IS NOT NULL"
    assert play(SALARY, reference(SALARY).replace("WHERE", f"WHERE {only_there} AND")).reward <= 0.5


def test_an_error_on_hidden_rows_is_not_shown(play):
    leak = "CASE WHEN (SELECT COUNT(*) FROM employees) = 500 THEN 1 ELSE json_extract('{}', name) END"
    observation, reward, _ = play(SALARY, reference(SALARY).replace("WHERE", f"WHERE {leak} AND"))
    assert reward <= 0.5
    assert observation.last_result.error is None
    assert "Employee" not in observation.feedback


@pytest.mark.parametrize("task", TASKS)
def test_an_observation_holds_neither_the_reference_nor_its_answer(play, task):
    shown = json.dumps(play(task, "SELECT 1").observation.model_dump(), allow_nan=False)
    assert json.dumps(reference(task).strip())[1:-1] not in shown
    assert play(task, "SELECT 1").observation.last_result.rows == [[1]]


def test_another_thread_can_take_over_an_environment(play):
    sql = QUERIES[SALARY]["correct"][3]
    here = play(SALARY, sql).reward
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(play, SALARY, f"{sql} -- again").result().reward == here


def test_another_process_gives_the_same_rewards_in_another_order(play):
    jobs = [(task, with_fault(task, "off by one")) for task in TASKS]
    jobs += [(SALARY, sql) for sql in QUERIES[SALARY]["correct"]]
    program = """
import json, sys
from sqlverdict.env import SQLQueryEnv
env = SQLQueryEnv()
print(json.dumps([env.reset(t, seed=7) and env.step(sql)[0].model_dump() for t, sql in json.load(sys.stdin)]))
"""
    there = subprocess.run(
        [sys.executable, "-c", program],
        input=json.dumps(jobs[::-1]),
        env=os.environ | {"PYTHONHASHSEED": "123"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert json.loads(there.stdout)[::-1] == [play(*job, seed=7).observation.model_dump() for job in jobs]
