import pytest

from sqlverdict.env import SQLQueryEnv


@pytest.fixture(scope="session")
def env():
    return SQLQueryEnv()


@pytest.fixture(scope="session")
def play(env):
    """play(task_id, sql): the first step of a new episode."""

    def first_step(task_id, sql, seed=0):
        env.reset(task_id, seed=seed)
        return env.step(sql)

    return first_step
