"""The job of a run: grade one case. It runs in a worker, unless none can reach the database."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlverdict.cases import Case, Outcome
from sqlverdict.engines import Engine, connect
from sqlverdict.equivalence.setting import open_setting
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import DatabaseUnavailableError, InputError
from sqlverdict.evals.causes import FailureCause, cause_of
from sqlverdict.evals.grade_case import grade_case
from sqlverdict.evals.reasons import unavailable, verdict_because
from sqlverdict.evals.settings import Settings
from sqlverdict.evals.sources import Sources
from sqlverdict.solvers.base import SolverOutput
from sqlverdict.storage.log_reader import Record
from sqlverdict.workers.open_engines import OpenEngines, start_preparing


class GradeJob(NamedTuple):
    case: Case
    attempt: int
    output: SolverOutput | None
    """None for the case's own SQL."""
    search: bool


class Graded(NamedTuple):
    verdict: Record
    """As it is logged, which spares the parent a conversion and keeps drivers' types out of pickles."""
    warnings: tuple[str, ...] = ()


class Grader:
    def __init__(self, sources: Sources, settings: Settings) -> None:
        self._sources = sources
        self._settings = settings
        self._engines: OpenEngines[Engine] = OpenEngines()
        self._warnings: dict[str, None] = {}

    def __call__(self, job: GradeJob) -> Graded:
        verdict = self._on_every_database(job)
        return Graded(verdict.to_dict() | {"cause": self._cause(job.case, verdict)}, tuple(self._warnings))

    def open_database(self, target: str | None) -> Engine | None:
        """Kept open for later cases. Without a target it is the caller's engine, if there is one."""
        start_preparing(self._settings.limits)
        return self._sources.engine if target is None else self._engine(target)

    def close(self) -> None:
        self._engines.close()

    def _on_every_database(self, job: GradeJob) -> Verdict:
        first, *variants = self._sources.targets.get(job.case.db_id) or (None,)
        verdict = self._grade(job, first)
        if verdict.passed:
            for variant in variants:
                other = self._grade(job._replace(search=False), variant)
                if not other.passed:
                    return replace(other, reason=f"On {Path(str(variant)).name}: {other.reason}")
        return verdict

    def _grade(self, job: GradeJob, target: str | None) -> Verdict:
        settings = self._settings
        try:
            engine = self.open_database(target)
        except DatabaseUnavailableError as error:
            return unavailable(error)
        except InputError as error:
            return verdict_because(Outcome.BROKEN, f"The database cannot be opened: {error}")
        return grade_case(
            job.case,
            job.output,
            db=engine,
            schema=self._sources.schemas.get(job.case.db_id),
            settings=replace(settings, search=job.search),
        )

    def _cause(self, case: Case, verdict: Verdict) -> FailureCause | None:
        if verdict.outcome is not Outcome.FAIL:
            return None
        engine = self.open_database(self._sources.targets.get(case.db_id, (None,))[0])
        with open_setting(engine, self._sources.schemas.get(case.db_id), self._settings.dialect) as setting:
            return cause_of(case, verdict, setting)

    def _engine(self, target: str) -> Engine:
        settings = self._settings
        engine = self._engines.get(target, partial(connect, dialect=settings.dialect, limits=settings.limits))
        self._warnings.update(dict.fromkeys(engine.warnings))
        return engine
