"""Answer requests in this process, keeping what is worth keeping between them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial

from sqlverdict.env.challenge import Challenger
from sqlverdict.env.databases import open_database
from sqlverdict.env.examiner import Examiner
from sqlverdict.env.fair_play import admit
from sqlverdict.env.models import Assessment, Briefing
from sqlverdict.env.task import BrokenTaskError, Recipe, Task
from sqlverdict.errors import DatabaseUnavailableError, InputError, QueryError
from sqlverdict.facts.profile import Profile, ProfileCache

KEPT_ASSESSMENTS = 2048
_KEPT_DATABASES = 64
_KEPT_TASKS = 32


class Scorer:
    """For one thread at a time. Both methods raise BrokenTaskError."""

    def __init__(self) -> None:
        self._database = lru_cache(_KEPT_DATABASES)(open_database)
        self._challenger = lru_cache(_KEPT_TASKS)(self._new_challenger)
        self._examiners = lru_cache(_KEPT_TASKS)(self._new_examiners)

    def brief(self, task: Task, seed: int) -> Briefing:
        with _naming(task):
            return self._examiners(task, seed)[0].briefing

    def assess(self, task: Task, seed: int, sql: str) -> Assessment:
        with _naming(task):
            assessments = [examiner.assess(sql) for examiner in self._examiners(task, seed)]
        return max(assessments, key=lambda assessment: assessment.breakdown.reward)

    def _new_examiners(self, task: Task, seed: int) -> list[Examiner]:
        database = partial(self._database, task.database, seed if isinstance(task.database, Recipe) else 0)
        examiners, errors = [], []
        for reference in task.references:
            try:
                examiners.append(Examiner(task, seed, database, self._challenger(task, reference)))
            except BrokenTaskError as error:
                errors.append(error)
        if not examiners:
            raise errors[0]
        return examiners

    def _new_challenger(self, task: Task, reference: str) -> Challenger:
        try:
            query = admit(reference)
        except QueryError as error:
            raise BrokenTaskError(f"its reference was refused: {error}") from None
        engine = self._database(task.database, 0, 0)
        # A recipe's schema is shown whole, and is all that holds. Of a file, more is known than is declared.
        is_generated = isinstance(task.database, Recipe)
        profile = None if is_generated else Profile(engine, engine.schema(), ProfileCache())
        return Challenger(task, query, engine.schema(), profile)


@contextmanager
def _naming(task: Task) -> Iterator[None]:
    try:
        yield
    except (InputError, QueryError, DatabaseUnavailableError) as error:
        raise BrokenTaskError(f"the task {task.id!r} is broken: {error}") from None
