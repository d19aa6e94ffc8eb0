"""Get a verdict for every job, whatever happens to it."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial

from sqlverdict.cases import Outcome
from sqlverdict.evals.causes import FailureCause
from sqlverdict.evals.grader import Graded, GradeJob, Grader
from sqlverdict.evals.reasons import verdict_because
from sqlverdict.evals.settings import Settings
from sqlverdict.evals.sources import Sources
from sqlverdict.workers.cluster.connection import Cluster
from sqlverdict.workers.cluster.pool import open_pool
from sqlverdict.workers.failure import Cause, JobFailure
from sqlverdict.workers.stream import stream_jobs

_Map = Callable[[Iterable[GradeJob | None]], Iterator[tuple[GradeJob, Graded | JobFailure]]]

_SUBJECTS = {
    "prepare": "Opening the database or reading the case",
    "reference": "The reference",
    "candidate": "The candidate",
    "compare": "Comparing the results",
    "search": "The witness search",
}


def grade_all(
    jobs: Iterable[GradeJob | None],
    sources: Sources,
    settings: Settings,
    parallel: int | None,
    cluster: Cluster | None = None,
) -> Generator[tuple[GradeJob, Graded]]:
    """Yield each job with its verdict, in the order they finish. Close it to stop the workers.

    None among the jobs means that the next is not ready yet.
    """
    with _executor(sources, settings, parallel, cluster) as run:
        lost_searches: dict[tuple[str, int], tuple[GradeJob, JobFailure]] = {}
        for job, result in run(jobs):
            if isinstance(result, Graded):
                yield job, result
            elif job.search and result.phase == "search" and result.cause is not Cause.EXCEPTION:
                lost_searches[job.case.id, job.attempt] = job._replace(search=False), result
            else:
                yield job, _blame(result)
        for job, result in run(job for job, _ in lost_searches.values()):
            graded = result if isinstance(result, Graded) else _blame(result)
            _, failure = lost_searches[job.case.id, job.attempt]
            note = f"Graded without the witness search, which {failure.message}."
            graded.verdict["reason"] += f" {note}"
            yield job, graded


def _blame(failure: JobFailure) -> Graded:
    if failure.cause is Cause.EXCEPTION:
        verdict = verdict_because(Outcome.UNDECIDED, f"Grading unexpectedly {failure.message}")
        return Graded({**verdict.to_dict(), "traceback": failure.traceback})
    reason = f"{_SUBJECTS.get(failure.phase, 'Grading')} {failure.message}"
    if failure.phase != "candidate":
        return Graded(verdict_because(Outcome.UNDECIDED, reason).to_dict())
    cause = FailureCause.DOES_NOT_RUN if failure.cause is Cause.CRASH else FailureCause.OVER_A_LIMIT
    return Graded(verdict_because(Outcome.FAIL, reason).to_dict() | {"cause": cause})


@contextmanager
def _executor(
    sources: Sources, settings: Settings, parallel: int | None, cluster: Cluster | None
) -> Iterator[_Map]:
    grader = Grader(sources, settings)
    if not sources.in_process:
        with open_pool(grader, size=parallel, limits=settings.limits, cluster=cluster) as pool:
            yield pool.map
    elif sources.engine is None or parallel is None or parallel == 1:
        # On the caller's own thread, since a sqlite3 connection refuses any other.
        with closing(grader):
            yield lambda jobs: ((job, _guarded(grader, job)) for job in jobs if job)
    else:
        threads = ThreadPoolExecutor(parallel)
        try:
            yield partial(stream_jobs, lambda job: threads.submit(_guarded, grader, job), ahead=2 * parallel)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _guarded(grader: Grader, job: GradeJob) -> Graded | JobFailure:
    try:
        return grader(job)
    except Exception as error:
        return JobFailure.of(error)
