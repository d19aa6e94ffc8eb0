"""The reward as a function for TRL's trainers. It needs no server."""

import weakref
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, Self

from sqlverdict.env.environment import SQLQueryEnv
from sqlverdict.env.episode import check_seed
from sqlverdict.env.pooled import PooledScorer, Reply, assessment_in
from sqlverdict.env.prompts import sql_in, task_prompt
from sqlverdict.env.task import BrokenTaskError
from sqlverdict.env.task_sets import Tasks, find_task, load_tasks
from sqlverdict.errors import InputError

Completion = str | Sequence[Mapping[str, Any]]


class SQLReward:
    """Pass it in `reward_funcs`. Its workers start on the first call and end with it, or with `close`."""

    def __init__(self, tasks: Tasks | None = None, *, jobs: int | None = None) -> None:
        self.__name__ = "sqlverdict"  # TRL names its logged column after this
        self._tasks, self._jobs = load_tasks() if tasks is None else tasks, jobs
        self._scorer: PooledScorer | None = None

    def dataset(self, *, seeds: Sequence[int] = (0,)) -> list[dict[str, Any]]:
        """Rows for `Dataset.from_list`: a `prompt`, `task_id` and `seed` for each seed and unbroken task."""
        env, rows = SQLQueryEnv(self._tasks), []
        for seed in seeds:
            for task_id in self._tasks:
                with suppress(BrokenTaskError):
                    prompt = [{"role": "user", "content": task_prompt(env.reset(task_id, seed=seed))}]
                    rows.append({"prompt": prompt, "task_id": task_id, "seed": seed})
        return rows

    def __call__(
        self,
        prompts: object = None,
        completions: Sequence[Completion] = (),
        completion_ids: object = None,
        *,
        task_id: Sequence[str] | None = None,
        seed: Sequence[int] | None = None,
        **_: object,
    ) -> list[float | None]:
        """One reward for each completion. None where the task is broken, which TRL leaves out."""
        seeds = [0] * len(completions) if seed is None else seed
        if task_id is None or isinstance(task_id, str) or not len(task_id) == len(seeds) == len(completions):
            raise InputError("give a task_id column, and any seed column, with one entry for each completion")
        jobs = [
            (find_task(self._tasks, str(each)), check_seed(n)) for each, n in zip(task_id, seeds, strict=True)
        ]
        if self._scorer is None:
            self._scorer = PooledScorer(self._jobs)
            self._stop = weakref.finalize(self, self._scorer.close)
        futures = [
            self._scorer.assess(*job, sql_in(_text_of(completion)))
            for job, completion in zip(jobs, completions, strict=True)
        ]
        return [_reward_in(future.result()) for future in futures]

    def close(self) -> None:
        if self._scorer is not None:
            self._scorer = None
            self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process starts workers of its own."""
        return self.__dict__ | {"_scorer": None, "_stop": None}


def _text_of(completion: object) -> str:
    if isinstance(completion, str):
        return completion
    if not isinstance(completion, Sequence) or not all(isinstance(each, Mapping) for each in completion):
        raise InputError("a completion is a string or a list of messages")
    said = [each.get("content") for each in completion if each.get("role", "assistant") == "assistant"]
    content = said[-1] if said else None
    if isinstance(content, list):
        return "".join(block.get("text", "") for block in content)
    return content or ""


def _reward_in(reply: Reply) -> float | None:
    try:
        return assessment_in(reply).breakdown.reward
    except BrokenTaskError:
        return None
