"""Grade a whole suite, and log each verdict as it arrives."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path

from sqlverdict.cases import Outcome, Suite
from sqlverdict.compare.rules import rule_for
from sqlverdict.engines import Engine
from sqlverdict.errors import InputError
from sqlverdict.evals.dispatch import grade_all
from sqlverdict.evals.grader import GradeJob
from sqlverdict.evals.header import build_header
from sqlverdict.evals.resume import open_run_log
from sqlverdict.evals.run import Answer, Run, Source, case_record, load_run
from sqlverdict.evals.settings import DEFAULT_SETTINGS, Settings
from sqlverdict.evals.sources import find_sources
from sqlverdict.solvers import SolverOutput
from sqlverdict.sql.dialects import dialect_name
from sqlverdict.storage.log_reader import Record


class RunObserver:
    """Override these to follow a run. They are called on the thread that called `run_suite`."""

    def started(self, path: Path, done: int, total: int) -> None:
        """The log is open, and `done` cases are kept from the run that is resumed."""

    def graded(self, record: Record) -> None:
        """One more case is in the log."""

    def notice(self, message: str) -> None:
        """Something that the user should know. Each message comes once."""
        logging.getLogger("sqlverdict").warning(message)


def run_suite(
    suite: Suite,
    candidates: Sequence[str] | None = None,
    *,
    origin: str | None = None,
    db: str | PathLike[str] | Engine | None = None,
    schema: str | PathLike[str] | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    observer: RunObserver | None = None,
) -> Run:
    """Grade one candidate a case: by default the case's own `sql`. `origin` says where they came from.

    A path or URL as `db` is opened in `jobs` worker processes, under hard limits. An Engine stays in
    this process, under its own limits: on the calling thread, or on `jobs` threads if that is given.
    """
    observer = observer or RunObserver()
    candidates = _own_candidates(suite) if candidates is None else candidates
    _check(suite, candidates, settings, jobs)
    sources = find_sources(suite, db, None if schema is None else Path(schema), settings)
    header = build_header(suite, candidates, origin, sources, settings)
    answers = {
        case.id: (case, 1, Answer(Source.PREDICTIONS, SolverOutput(output=candidate)))
        for case, candidate in zip(suite.cases, candidates, strict=True)
    }
    warned: set[str] = set()

    with open_run_log(header, None if out is None else Path(out), resume, observer.notice) as log:
        done = _decided_ids(log.path) if resume else set()

        def warn(messages: Sequence[str]) -> None:
            for message in messages:
                if message not in warned:
                    warned.add(message)
                    observer.notice(message)

        def keep(id: str, verdict: Record) -> None:
            record = case_record(*answers[id], verdict)
            log.append(record)
            observer.graded(record)

        def jobs_left() -> Iterator[GradeJob]:
            for id, (case, _, answer) in answers.items():
                if id in done:
                    continue
                if (obstacle := sources.obstacle(case)) is not None:
                    keep(id, obstacle.to_dict())
                else:
                    yield GradeJob(case, 1, answer.output, settings.search)

        warn(sources.warnings)
        observer.started(log.path, len(done), len(answers))
        with closing(grade_all(jobs_left(), sources, settings, jobs)) as results:
            for job, graded in results:
                warn(graded.warnings)
                keep(job.case.id, graded.verdict)
        log.finish((id, 1) for id in answers)
    return load_run(log.path)


def _own_candidates(suite: Suite) -> list[str]:
    if suite.cases and all(case.sql is None for case in suite.cases):
        raise InputError("no case has a candidate in `sql`, so give them with --predictions", path=suite.path)
    return [case.sql or "" for case in suite.cases]


def _check(suite: Suite, candidates: Sequence[str], settings: Settings, jobs: int | None) -> None:
    rule_for(settings.compare)
    dialect_name(settings.dialect)
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    if not suite.cases:
        raise InputError("there are no cases", path=suite.path)
    if isinstance(candidates, str) or not all(isinstance(candidate, str) for candidate in candidates):
        raise InputError("candidates must be a sequence of strings, with an empty one for no answer")
    if len(candidates) != len(suite.cases):
        raise InputError(f"there are {len(suite.cases)} cases but {len(candidates)} candidates")
    ((id, count),) = Counter(case.id for case in suite.cases).most_common(1)
    if count > 1:
        raise InputError(f"{count} cases have the id {id!r}", path=suite.path)


def _decided_ids(path: Path) -> set[str]:
    cases = load_run(path).cases
    return {graded.case.id for graded in cases if graded.verdict.outcome is not Outcome.UNDECIDED}
