"""Compare pairs in worker processes, so that no query can hang or exhaust the caller."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from functools import partial

from sqlverdict.engines import Engine, connect
from sqlverdict.equivalence.diff.rulings import unfinished
from sqlverdict.equivalence.diff.verify import verify_equivalence
from sqlverdict.errors import DatabaseUnavailableError, InputError
from sqlverdict.evals.sources import Sources
from sqlverdict.migration.manifest import Pair
from sqlverdict.migration.setup import Setup
from sqlverdict.storage.log_reader import Record
from sqlverdict.workers.cluster.connection import Cluster
from sqlverdict.workers.cluster.pool import open_pool
from sqlverdict.workers.failure import JobFailure
from sqlverdict.workers.open_engines import OpenEngines, start_preparing
from sqlverdict.workers.pool import usable_cores

_SUBJECTS = {
    "prepare": "opening the database or reading the queries",
    "old": "the old query",
    "new": "the new query",
    "compare": "comparing the results",
    "search": "the witness search",
}


def diff_all(
    pairs: Sequence[Pair], setup: Setup, jobs: int | None, cluster: Cluster | None = None
) -> Generator[tuple[Pair, Record]]:
    """Each pair with its report as a dict, in the order they finish. Close it to stop the workers."""
    size = jobs if cluster else min(usable_cores() if jobs is None else jobs, max(len(pairs), 1))
    with open_pool(Differ(setup), size=size, limits=setup.limits, cluster=cluster) as pool:
        for pair, result in pool.map(pairs):
            if isinstance(result, JobFailure):
                why = f"{_SUBJECTS.get(result.phase, 'the comparison')} {result.message}"
                result = _unfinished(pair, setup, why) | (
                    {"traceback": result.traceback} if result.traceback else {}
                )
            yield pair, result


class Differ:
    """Keeps its connections from one pair to the next."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._engines: OpenEngines[Engine] = OpenEngines()

    def __call__(self, pair: Pair) -> Record:
        setup = self._setup
        start_preparing(setup.limits)
        if (obstacle := setup.obstacle(pair)) is not None:
            return _unfinished(pair, setup, obstacle)
        try:
            engines = self._engine(setup.old, pair), self._engine(setup.new, pair)
        except (DatabaseUnavailableError, InputError) as error:
            return _unfinished(pair, setup, f"the database is unavailable: {error}")
        dialects = (pair.old_dialect, pair.new_dialect) if engines[0] else setup.dialects(pair)
        report = verify_equivalence(
            pair.old_sql,
            pair.new_sql,
            *dialects,
            *engines,
            setup.sample_rows,
            schema=setup.declared.schemas.get(pair.db_id),
            compare=setup.compare,
            seed=setup.seed,
            limits=setup.limits,
        )
        return report.to_dict()

    def _engine(self, sources: Sources, pair: Pair) -> Engine | None:
        if not sources.label:
            return None
        target = sources.targets[pair.db_id][0]
        return self._engines.get(target, partial(connect, limits=self._setup.limits))


def _unfinished(pair: Pair, setup: Setup, why: str) -> Record:
    old, new = setup.dialects(pair)
    return unfinished(why).report(pair.old_sql, pair.new_sql, old, new).to_dict()
