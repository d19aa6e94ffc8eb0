"""Grade a whole suite, and log each reply and each verdict as it arrives."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from sqlverdict.cases import Case, EvalCase, Outcome, Suite
from sqlverdict.compare.rules import rule_for
from sqlverdict.engines import Engine
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import InputError
from sqlverdict.evals.answers import (
    Answers,
    inline_answers,
    own_answers,
    paid_answers,
    predicted_answers,
    stored_answers,
)
from sqlverdict.evals.dispatch import grade_all
from sqlverdict.evals.grader import GradeJob
from sqlverdict.evals.header import build_header
from sqlverdict.evals.questions import Questions
from sqlverdict.evals.reasons import solver_failed, unanswered, verdict_because
from sqlverdict.evals.resume import open_run_log
from sqlverdict.evals.run import Answer, Run, Source, case_record, load_run
from sqlverdict.evals.settings import DEFAULT_SETTINGS, Settings
from sqlverdict.evals.sources import Sources, find_sources
from sqlverdict.files.spill import SpillDict, SpillList
from sqlverdict.llm.backoff import checked_timeout
from sqlverdict.solvers.base import Solver, SolverOutput, describe
from sqlverdict.solvers.callable import as_solver
from sqlverdict.solvers.pool import DEFAULT_CONCURRENCY, CredentialsError, SolverPool
from sqlverdict.sql.dialects import dialect_name
from sqlverdict.storage.log_reader import Record
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.workers.cluster.connection import Cluster, open_cluster

_GRACE_SECONDS = 30.0
PENDING = {**verdict_because(Outcome.UNDECIDED, "The reply is not graded yet").to_dict(), "pending": True}
_NOT_STORED = verdict_because(
    Outcome.UNDECIDED, "The earlier run has no answer to this question as it now stands"
)


class RunObserver:
    """Override these to follow a run. They are called on the thread that called `run_suite`."""

    def started(self, path: Path, done: int, total: int) -> None:
        """The log is open, and `done` attempts are kept from the run that is resumed."""

    def graded(self, record: Record) -> None:
        """One more attempt is in the log."""

    def notice(self, message: str) -> None:
        """Something that the user should know. Each message comes once."""
        logging.getLogger("sqlverdict").warning(message)


def run_suite(
    suite: Suite,
    candidates: Sequence[str] | Run | None = None,
    *,
    origin: str | None = None,
    solver: Solver | Callable[[EvalCase], Any] | None = None,
    repeat: int = 1,
    concurrency: int = DEFAULT_CONCURRENCY,
    solver_timeout: float | None = None,
    db: str | PathLike[str] | Engine | None = None,
    schema: str | PathLike[str] | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    observer: RunObserver | None = None,
) -> Run:
    """Grade the answers of `solver`, or `candidates`, or else each case's own `sql`.

    `candidates` is one text a case, or an earlier run; `origin` says where they came from. `solver` is asked
    `repeat` times a case, on `concurrency` threads, and has `solver_timeout` seconds for each call.

    A path or URL as `db` is opened in `jobs` worker processes, under hard limits. An Engine stays in
    this process, under its own limits: on the calling thread, or on `jobs` threads if that is given.
    With `scheduler`, the address of a Dask cluster, the worker processes are there. The solver stays here.
    """
    observer = observer or RunObserver()
    _check(suite, settings, jobs=jobs, repeat=repeat, concurrency=concurrency)
    seconds = checked_timeout(solver_timeout)
    solver = None if solver is None else as_solver(solver)
    answers = _known_answers(suite, candidates, solver, repeat)
    provenance = {"candidates": origin, "solver": solver and describe(solver), "repeat": repeat}
    if isinstance(candidates, Run):
        earlier = candidates.header
        provenance = {
            "candidates": str(candidates.path),
            "solver": earlier.get("solver"),
            "repeat": candidates.repeat,
        }
    sources = find_sources(suite, db, None if schema is None else Path(schema), settings)
    if scheduler is not None and sources.in_process:
        raise InputError(
            "an open connection or a function cannot be sent to a cluster. Give the database as a path or "
            "a URL, and close any connection that may write to a DuckDB file"
        )
    questions = Questions(suite, sources, settings)
    questions.check_tables()
    header = build_header(suite, answers, provenance, sources, settings)

    with (
        open_cluster(scheduler, sources.every_target(), observer.notice) as cluster,
        open_run_log(header, None if out is None else Path(out), resume, observer.notice) as log,
    ):
        grading = _Grading(suite, answers, log, sources, settings, observer, cluster)
        grading.start(resume)
        if solver is None:
            grading.settle_unanswered(_NOT_STORED if isinstance(candidates, Run) else unanswered())
            grading.grade(grading.ready_jobs(), jobs)
        else:
            asked = grading.to_ask(questions)
            pool = SolverPool(
                solver, asked, grading.keep_reply, concurrency=concurrency, timeout_seconds=seconds
            )
            grading.solve_and_grade(pool, jobs)
        log.finish((case.id, attempt) for case, attempt in grading.attempts())
    return load_run(log.path, on_disk=True)


class _Grading:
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


def _known_answers(
    suite: Suite, candidates: Sequence[str] | Run | None, solver: Solver | None, repeat: int
) -> Answers:
    if solver is not None:
        if candidates is not None:
            raise InputError("give a solver or candidates, not both")
        if not any(case.question for case in suite.cases):
            raise InputError("no case has a question to ask the solver", path=suite.path)
        return inline_answers(suite, repeat)
    if repeat != 1:
        raise InputError("--repeat needs --solver or --model: the same answer always gets the same verdict")
    if isinstance(candidates, Run):
        return stored_answers(suite, candidates)
    return own_answers(suite) if candidates is None else predicted_answers(suite, candidates)


def _check(suite: Suite, settings: Settings, **counts: int | None) -> None:
    rule_for(settings.compare)
    dialect_name(settings.dialect)
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} must be at least 1, not {count}")
    if not suite.cases:
        raise InputError("there are no cases", path=suite.path)
    seen: SpillDict[str, None] = SpillDict()
    for case in suite.cases:
        if case.id in seen:
            count = sum(other.id == case.id for other in suite.cases)
            raise InputError(f"{count} cases have the id {case.id!r}", path=suite.path)
        seen[case.id] = None
