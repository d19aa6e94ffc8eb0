"""Lint every case of a suite, each in a worker that can be killed."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sqlverdict.cases import Case, Suite
from sqlverdict.equivalence.setting import open_setting
from sqlverdict.errors import DatabaseUnavailableError, InputError
from sqlverdict.evals.grader import Grader
from sqlverdict.evals.lint.duplicates import against_twins, earlier_twins
from sqlverdict.evals.lint.finding import Finding, LintRule
from sqlverdict.evals.lint.queries import LINT_CHECKS, CaseLinter
from sqlverdict.evals.questions import Questions
from sqlverdict.evals.settings import DEFAULT_SETTINGS, Settings
from sqlverdict.evals.sources import Sources, find_sources
from sqlverdict.markup.hints import did_you_mean
from sqlverdict.workers.failure import JobFailure
from sqlverdict.workers.pool import WorkerPool


@dataclass(frozen=True, kw_only=True)
class LintReport:
    suite: Suite
    findings: list[Finding]
    """In the order of the cases."""
    has_data: bool
    notices: list[str]

    @property
    def errors(self) -> int:
        return sum(finding.is_error for finding in self.findings)

    def to_dict(self) -> dict[str, Any]:
        return {
            "suite": str(self.suite.path),
            "cases": len(self.suite.cases),
            "counts": {"error": self.errors, "warn": len(self.findings) - self.errors},
            "findings": [finding.to_dict() for finding in self.findings],
        }


class _Job(NamedTuple):
    case: Case
    twins: tuple[Case, ...]


def lint_suite(
    suite: Suite,
    *,
    db: str | None = None,
    schema: Path | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    ignore: Collection[str] = (),
    jobs: int | None = None,
) -> LintReport:
    _check_rule_names(ignore)
    sources = find_sources(suite, db, schema, settings)
    if sources.outage is not None:
        raise DatabaseUnavailableError(sources.outage)
    Questions(suite, sources, settings).check_tables()
    twins = earlier_twins(suite.cases)
    found: dict[str, list[Finding]] = {}
    for case in suite.cases:
        if (obstacle := sources.obstacle(case)) is not None:
            found[case.id] = [Finding(case, LintRule.BROKEN_CASE.flag(obstacle.reason))]
    left = [_Job(case, twins.get(case.id, ())) for case in suite.cases if case.id not in found]
    for job, result in _results(left, sources, settings, jobs):
        if isinstance(result, JobFailure):
            subject = "The reference" if result.phase in ("reference", "query") else "Checking the case"
            result = [Finding(job.case, LintRule.UNCHECKED.flag(f"{subject} {result.message}"))]
        found[job.case.id] = result
    findings = [each for case in suite.cases for each in found[case.id] if each.flag.check not in ignore]
    return LintReport(suite=suite, findings=findings, has_data=bool(sources.label), notices=sources.warnings)


def _results(
    jobs: Iterable[_Job], sources: Sources, settings: Settings, parallel: int | None
) -> Iterator[tuple[_Job, list[Finding] | JobFailure]]:
    with closing(_Linter(sources, settings)) as linter:
        if sources.in_process:
            yield from ((job, linter(job)) for job in jobs)
        else:
            with WorkerPool(linter, size=parallel, limits=settings.limits) as pool:
                yield from pool.map(jobs)


class _Linter:
    def __init__(self, sources: Sources, settings: Settings) -> None:
        self._sources, self._dialect, self._grader = sources, settings.dialect, Grader(sources, settings)

    def __call__(self, job: _Job) -> list[Finding]:
        case, sources = job.case, self._sources
        try:
            engine = self._grader.open_database(sources.targets.get(case.db_id, (None,))[0])
            with open_setting(engine, sources.schemas.get(case.db_id), self._dialect) as setting:
                setting.schema()  # Now, while no query's time is running.
                findings = list(CaseLinter(case, setting).findings())
                twin = against_twins(case, job.twins, setting)
        except DatabaseUnavailableError as error:
            return [Finding(case, LintRule.UNCHECKED.flag(f"The database is unavailable: {error}"))]
        except InputError as error:
            return [Finding(case, LintRule.BROKEN_CASE.flag(f"The database cannot be opened: {error}"))]
        return [*findings, Finding(case, twin)] if twin else findings

    def close(self) -> None:
        self._grader.close()


def _check_rule_names(names: Iterable[str]) -> None:
    known = [*(rule.value for rule in LintRule), *(check.__name__ for check in LINT_CHECKS)]
    for name in names:
        if name not in known:
            hint = did_you_mean(name, known) or f"The rules are: {', '.join(known)}"
            raise InputError(f"--ignore: there is no rule {name!r}. {hint}")
