"""Bring every attempt of a run into its log."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain

from sqlverdict.cases import Case, EvalCase, Outcome, Suite
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.evals.answers import (
    Answers,
    paid_answers,
)
from sqlverdict.evals.dispatch import grade_all
from sqlverdict.evals.grader import GradeJob
from sqlverdict.evals.observer import RunObserver
from sqlverdict.evals.questions import Questions
from sqlverdict.evals.reasons import solver_failed, verdict_because
from sqlverdict.evals.run import Answer, Source, case_record, load_run
from sqlverdict.evals.settings import Settings
from sqlverdict.evals.sources import Sources
from sqlverdict.files.spill import SpillDict, SpillList
from sqlverdict.solvers.base import SolverOutput
from sqlverdict.solvers.pool import CredentialsError, SolverPool
from sqlverdict.storage.log_reader import Record
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.workers.cluster.connection import Cluster

_GRACE_SECONDS = 30.0
PENDING = {**verdict_because(Outcome.UNDECIDED, "The reply is not graded yet").to_dict(), "pending": True}


class Grading:
    """The attempts that an open log still lacks, and the ways in which they get there."""

    def __init__(
        self,
        suite: Suite,
        answers: Answers,
        log: LogWriter,
        sources: Sources,
        settings: Settings,
        observer: RunObserver,
        cluster: Cluster | None,
    ) -> None:
        self._suite, self._answers, self._log, self._observer = suite, answers, log, observer
        self._sources, self._settings, self._cluster = sources, settings, cluster
        self._left: SpillDict[tuple[str, int], Case] = SpillDict()
        self._writing = threading.Lock()
        self._noticed: set[object] = set()

    def attempts(self) -> Iterator[tuple[Case, int]]:
        numbers = range(1, self._log.header["repeat"] + 1)
        return ((case, attempt) for case in self._suite.cases for attempt in numbers)

    def start(self, resume: bool) -> None:
        self._left.update(((case.id, attempt), case) for case, attempt in self.attempts())
        total = len(self._left)
        if resume:
            earlier = load_run(self._log.path, on_disk=True)
            self._answers.update(paid_answers(earlier).items())
            for graded in earlier.cases:
                if graded.verdict.outcome is not Outcome.UNDECIDED:
                    self._left.pop((graded.case.id, graded.attempt), None)
        for warning in self._sources.warnings:
            self._notice(warning)
        self._observer.started(self._log.path, total - len(self._left), total)
        for (_, attempt), case in self._left.items():
            if (obstacle := self._sources.obstacle(case)) is not None:
                self._settle(case, attempt, obstacle.to_dict())

    def settle_unanswered(self, verdict: Verdict) -> None:
        for case, attempt in self._unanswered():
            self._settle(case, attempt, verdict.to_dict())

    def to_ask(self, questions: Questions) -> Sequence[EvalCase]:
        asked: SpillList[EvalCase] = SpillList()
        for case, attempt in self._unanswered():
            question = questions.of(case, attempt)
            if isinstance(question, EvalCase):
                asked.append(question)
            else:
                self._settle(case, attempt, question.to_dict())
        return asked

    def ready_jobs(self) -> Iterator[GradeJob]:
        for key, case in self._left.items():
            if (answer := self._answers.get(key)) is not None:
                yield GradeJob(case, key[1], answer.output, self._settings.search)

    def grade(self, jobs: Iterable[GradeJob | None], parallel: int | None) -> None:
        with closing(grade_all(jobs, self._sources, self._settings, parallel, self._cluster)) as results:
            for job, graded in results:
                for warning in graded.warnings:
                    self._notice(warning)
                self._settle(job.case, job.attempt, graded.verdict)

    def solve_and_grade(self, pool: SolverPool, parallel: int | None) -> None:
        with closing(pool):
            try:
                self.grade(chain(self.ready_jobs(), self._solved_jobs(pool)), parallel)
            except KeyboardInterrupt:
                if under_way := pool.stop():
                    self._notice(
                        f"waiting up to {_GRACE_SECONDS:g} s to save the replies under way ({under_way}). "
                        "Press Ctrl-C again to drop them"
                    )
                    pool.close(_GRACE_SECONDS)
                raise
            pool.close(_GRACE_SECONDS)  # After a refusal, earlier calls may yet be answered.
        if pool.refusal:
            name = self._log.header["solver"]["name"]
            raise CredentialsError(
                f"the credentials for {name} were refused: {pool.refusal.message.rstrip('.')}. "
                f"Every reply so far is saved in {self._log.path}. Set a valid key, and go on with --resume"
            )

    def keep_reply(self, question: EvalCase, output: SolverOutput) -> None:
        key = question.id, question.attempt
        self._answers[key] = Answer(Source.SOLVER, output)
        self._append(self._left[key], question.attempt, PENDING)

    def _solved_jobs(self, pool: SolverPool) -> Iterator[GradeJob | None]:
        for reply in pool.replies():
            if reply is None:
                yield None
                continue
            question, output = reply
            if output.error and output.error.is_provider_failure:
                # At once, so that a run against the wrong address need not be sat out.
                self._notice(f"case {question.id}: {solver_failed(output.error).reason}", output.error.kind)
            case = self._left[question.id, question.attempt]
            yield GradeJob(case, question.attempt, output, self._settings.search)

    def _unanswered(self) -> Iterator[tuple[Case, int]]:
        return ((self._left[key], key[1]) for key in self._left if key not in self._answers)

    def _settle(self, case: Case, attempt: int, verdict: Record) -> None:
        record = self._append(case, attempt, verdict)
        del self._left[case.id, attempt]
        self._observer.graded(record)

    def _append(self, case: Case, attempt: int, verdict: Record) -> Record:
        record = case_record(case, attempt, self._answers.get((case.id, attempt), Answer()), verdict)
        with self._writing:
            self._log.append(record)
        return record

    def _notice(self, message: str, topic: object = None) -> None:
        if (topic or message) not in self._noticed:
            self._noticed.add(topic or message)
            self._observer.notice(message)
