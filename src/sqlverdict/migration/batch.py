"""Compare every pair of a manifest, log each report as it arrives, and sort the riskiest first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlverdict.equivalence.diff.report import DifferenceSeverity, EquivalenceReport, EquivalenceVerdict
from sqlverdict.errors import InputError
from sqlverdict.evals.observer import RunObserver
from sqlverdict.files.spill import SpillDict, SpillList
from sqlverdict.migration.differ import diff_all
from sqlverdict.migration.log import DIFF_FORMAT, open_diff_log, pair_digest
from sqlverdict.migration.manifest import Pair
from sqlverdict.migration.setup import Setup
from sqlverdict.storage.log_reader import read_log
from sqlverdict.workers.cluster.connection import open_cluster


@dataclass(frozen=True, slots=True)
class Batch:
    path: Path
    reports: Mapping[str, EquivalenceReport]
    """By id, riskiest first."""


def run_batch(
    manifest: Path,
    pairs: Sequence[Pair],
    setup: Setup,
    *,
    jobs: int | None,
    out: Path | None,
    resume: bool,
    observer: RunObserver,
    scheduler: str | None = None,
) -> Batch:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    digests = SpillDict((pair.id, pair_digest(pair)) for pair in pairs)
    targets = [*setup.old.every_target(), *setup.new.every_target()]
    with (
        open_cluster(scheduler, targets, observer.notice) as cluster,
        open_diff_log(manifest, setup, out, resume, observer.notice) as log,
    ):
        logged = load_reports(log.path, digests) if resume else {}
        reports = SpillDict((id, report) for id, report in logged.items() if not is_unfinished(report))
        observer.started(log.path, len(reports), len(pairs))
        left = SpillList(pair for pair in pairs if pair.id not in reports)
        with closing(diff_all(left, setup, jobs, cluster)) as results:
            for pair, report in results:
                record = {"id": pair.id, "db_id": pair.db_id, **report, "digest": digests[pair.id]}
                log.append(record)
                reports[pair.id] = EquivalenceReport.from_dict(report)
                observer.graded(record)
        # There are few levels of risk, so this sorts without holding every id.
        levels: dict[tuple[int, ...], SpillList[str]] = defaultdict(SpillList)
        for id in digests:
            levels[_safety(reports[id])].append(id)
        ranked = SpillDict((id, reports[id]) for level in sorted(levels) for id in levels[level])
        log.finish(ranked)
    return Batch(log.path, ranked)


def load_reports(path: Path, digests: Mapping[str, str] | None = None) -> Mapping[str, EquivalenceReport]:
    """With `digests`, only the reports of those very pairs."""
    reports: SpillDict[str, EquivalenceReport] = SpillDict()
    for line in read_log(path, DIFF_FORMAT)[1]:
        id = line.record["id"]
        if digests is None or (id in digests and line.record.get("digest") == digests[id]):
            try:
                reports[id] = EquivalenceReport.from_dict(line.record)
            except (KeyError, TypeError, ValueError):
                raise InputError(
                    "this line is damaged. Delete it to use the rest", path=path, line=line.number
                ) from None
    return reports


def is_unfinished(report: EquivalenceReport) -> bool:
    """A limit, a lost database or a broken old query kept the pair from being compared."""
    is_fatal = any(each.severity is DifferenceSeverity.FATAL for each in report.differences)
    return is_fatal and report.verdict is EquivalenceVerdict.LIKELY_NOT_EQUIVALENT


def _safety(report: EquivalenceReport) -> tuple[int, ...]:
    """Within a verdict, graver and more differences come first, and then pairs that never ran."""
    severities = [difference.severity for difference in report.differences]
    fatal, major, minor = (severities.count(severity) for severity in DifferenceSeverity)
    return list(EquivalenceVerdict).index(report.verdict), -fatal, -major, report.executed, -minor
