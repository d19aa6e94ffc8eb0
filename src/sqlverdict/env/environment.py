"""The environment as a Python object."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from sqlverdict.env.episode import Episode, NoEpisodeError, check_seed
from sqlverdict.env.models import Action, Observation, State, StepResult
from sqlverdict.env.scorer import KEPT_ASSESSMENTS, Scorer
from sqlverdict.env.task_sets import Tasks, find_task, load_tasks
from sqlverdict.errors import InputError


class SQLQueryEnv:
    """One episode at a time, scored in this process. The same task, seed and SQL give the same reward."""

    def __init__(self, tasks: Tasks | None = None) -> None:
        """`tasks` comes from `load_tasks`. Without it, the built-in ones."""
        self.tasks = load_tasks() if tasks is None else tasks
        self._scorer = Scorer()
        self._assess = lru_cache(KEPT_ASSESSMENTS)(self._scorer.assess)
        self._episode: Episode | None = None

    def reset(self, task_id: str | None = None, *, seed: int = 0) -> Observation:
        """Start an episode. The seed chooses the generated rows, both visible and hidden."""
        task = find_task(self.tasks, task_id)
        self._episode = Episode(task, seed, self._scorer.brief(task, check_seed(seed)))
        return self._episode.observation()

    def step(self, action: Action | Mapping[str, Any] | str) -> StepResult:
        """Score a query. Bad SQL earns 0; a step outside an episode raises InputError."""
        sql = action.get("sql") if isinstance(action, Mapping) else getattr(action, "sql", action)
        if not isinstance(sql, str):
            raise InputError('an action is SQL text, an Action, or a mapping with the key "sql"')
        if (episode := self._episode) is None:
            raise NoEpisodeError("there is no episode yet. Reset first")
        episode.require_open()
        return episode.record(sql, self._assess(episode.task, episode.seed, sql))

    def state(self) -> State:
        return self._episode.state() if self._episode else State()
