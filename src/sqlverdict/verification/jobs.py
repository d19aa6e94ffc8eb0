"""Verify in worker processes, so that no query can outlast its deadline or its memory cap.

The parent imports this too, so sqlglot and the engines are imported only where a job runs.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.errors import InputError, SqlVerdictError
from sqlverdict.limits import Limits
from sqlverdict.verification.repair_result import RepairResult
from sqlverdict.verification.report import Report
from sqlverdict.workers.cluster.pool import open_pool
from sqlverdict.workers.failure import JobFailure
from sqlverdict.workers.open_engines import OpenEngines, start_preparing
from sqlverdict.workers.phase import enter_phase

if TYPE_CHECKING:
    from sqlverdict.engines import Engine
    from sqlverdict.policy import Policy
    from sqlverdict.schema import Schema
    from sqlverdict.workers.cluster.connection import Cluster


class VerifyJob(NamedTuple):
    id: str
    sql: str
    question: str | None = None
    target: str | None = None
    """A path or a URL."""
    db_id: str | None = None
    """Chooses among the schemas of a tables.json."""


class Verified(NamedTuple):
    result: RepairResult
    warnings: tuple[str, ...] = ()


@dataclass(kw_only=True)
class VerifyWork:
    """What the jobs of one command share. In a worker, it also keeps what it has opened."""

    limits: Limits
    dialect: str | None = None
    schema_path: Path | None = None
    policy_path: Path | None = None
    repairs: bool = False
    _engines: OpenEngines[Engine] = field(default_factory=OpenEngines)
    _schemas: dict[str | None, Schema | dict[str, Schema]] = field(default_factory=dict)
    _policy: Policy | None = None

    def __call__(self, job: VerifyJob) -> Verified | InputError:
        start_preparing(self.limits)
        from sqlverdict.verification.repair import repair
        from sqlverdict.verification.verifier import open_verifier

        try:
            engine = None if job.target is None else self.engine(job.target)
            schema = self.schema(job.db_id, self.dialect or (engine.dialect if engine else None))
            with open_verifier(self.dialect, engine, self.policy(), None, schema) as verifier:
                verifier.setting.schema()
                enter_phase("checks", self.limits.timeout_seconds)
                if self.repairs:
                    result = repair(verifier, job.sql, job.question)
                else:
                    result = _unrepaired(verifier.report(job.sql, job.question))
        except SqlVerdictError as error:  # the setting is at fault, and not this query
            return InputError(str(error))
        return Verified(result, engine.warnings if engine else ())

    def engine(self, target: str) -> Engine:
        from sqlverdict.engines import connect

        return self._engines.get(target, partial(connect, dialect=self.dialect, limits=self.limits))

    def schema(self, db_id: str | None, dialect: str | None) -> Schema | None:
        from sqlverdict.schema import load_schemas

        if self.schema_path is None:
            return None
        if dialect not in self._schemas:
            self._schemas[dialect] = load_schemas(self.schema_path, dialect)
        loaded = self._schemas[dialect]
        if not isinstance(loaded, dict):
            return loaded
        if db_id is None and len(loaded) == 1:
            return next(iter(loaded.values()))
        if db_id is None or db_id not in loaded:
            problem = "a --batch row's db_id must choose one" if db_id is None else f"none is {db_id!r}"
            raise InputError(f"it holds {len(loaded)} schemas, and {problem}", path=self.schema_path)
        return loaded[db_id]

    def policy(self) -> Policy | None:
        if self._policy is None and self.policy_path is not None:
            from sqlverdict.policy import Policy

            self._policy = Policy.from_yaml(self.policy_path)
        return self._policy


def verify_all(
    jobs: Iterable[VerifyJob], work: VerifyWork, parallel: int | None, cluster: Cluster | None = None
) -> Generator[tuple[VerifyJob, Verified]]:
    """Each job with its result, in the order they finish. A job that had to be killed needs review."""
    with open_pool(work, size=parallel, limits=work.limits, cluster=cluster) as pool:
        for job, outcome in pool.map(jobs):
            if isinstance(outcome, InputError):
                raise outcome
            yield job, lost(job, outcome, work) if isinstance(outcome, JobFailure) else outcome


def lost(job: VerifyJob, failure: JobFailure, work: VerifyWork) -> Verified:
    subject = "The query" if failure.phase == "query" else "Checking the query"
    message = f"{subject} {failure.message}, so it is unchecked."
    flag = Flag("zero_row_execution", Severity.ERROR, message, {"cause": str(failure.cause)})
    return Verified(
        _unrepaired(Report(sql=job.sql, dialect=work.dialect or "", question=job.question, flags=[flag]))
    )


def _unrepaired(report: Report) -> RepairResult:
    return RepairResult(original_sql=report.sql, final_report=report, repairs=[], rounds=1)
