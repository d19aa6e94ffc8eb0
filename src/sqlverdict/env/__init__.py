"""A training environment whose reward comes from the comparator, the prover and the search."""

from sqlverdict.env.environment import SQLQueryEnv
from sqlverdict.env.models import Action, Observation, State, StepResult
from sqlverdict.env.task_sets import load_tasks
from sqlverdict.env.trainer import SQLReward

__all__ = ["Action", "Observation", "SQLQueryEnv", "SQLReward", "State", "StepResult", "load_tasks"]
