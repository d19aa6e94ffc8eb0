"""`sqlverdict check --batch`: verify a file of queries, and list the worst first."""

import heapq
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from sqlverdict.checks.flag import Severity
from sqlverdict.cli.terminal import draw, note, say, say_json_listing
from sqlverdict.cli.views.flags import DECISION_STYLES
from sqlverdict.cli.views.layout import heading, plain_table
from sqlverdict.errors import InputError
from sqlverdict.evals.database_folder import find_database, is_database_folder
from sqlverdict.files.records import Column, Record, read_records, with_ids
from sqlverdict.files.spill import SpillDict, SpillList
from sqlverdict.markup.text import one_line
from sqlverdict.storage.header import stamp
from sqlverdict.storage.log_reader import LogFormat
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.verification.jobs import VerifyJob, VerifyWork, verify_all
from sqlverdict.verification.report import Decision, Report
from sqlverdict.workers.cluster.connection import open_cluster

CHECK_FORMAT = LogFormat(name="sqlverdict-check", version=1, record_type="query")

_COLUMNS = (
    Column("sql", ("generated_sql", "prediction", "predicted_sql"), fallbacks=("query",), required=True),
    Column("question", fallbacks=("prompt", "input")),
    Column("id", fallbacks=("question_id", "name"), is_id=True),
    Column("db_id", is_id=True),
)
_MAX_LISTED = 20


def check_batch(
    path: Path,
    target: str | None,
    work: VerifyWork,
    *,
    parallel: int | None,
    out: Path | None,
    as_json: bool,
    scheduler: str | None = None,
) -> Sequence[Report]:
    jobs = _read_jobs(path, target)
    by_id: SpillDict[str, Report] = SpillDict()
    decisions: Counter[Decision] = Counter()
    warnings: dict[str, None] = {}
    files = chain([work.schema_path, work.policy_path], (job.target for job in jobs))
    with ExitStack() as stack:
        cluster = stack.enter_context(open_cluster(scheduler, files, note))
        header = {**stamp(), "manifest": str(path)}
        log = out and stack.enter_context(LogWriter.create(out, CHECK_FORMAT, header))
        for job, verified in stack.enter_context(closing(verify_all(jobs, work, parallel, cluster))):
            by_id[job.id] = report = verified.result.final_report
            decisions[report.decision] += 1
            warnings.update(dict.fromkeys(verified.warnings))
            if log:
                log.append({"id": job.id, **report.to_dict()})
        if log:
            log.finish(job.id for job in jobs)
    for warning in warnings:
        note(warning)
    reports = SpillList(by_id[job.id] for job in jobs)
    in_order = zip((job.id for job in jobs), reports, strict=True)
    counts = {str(decision): decisions[decision] for decision in Decision}
    if as_json:
        listed = ({"id": id, **report.to_dict()} for id, report in in_order)
        say_json_listing({"log": out and str(out), "counts": counts}, "reports", listed)
    else:
        say(
            f"{len(jobs):,} checked: {', '.join(f'{count:,} to {name}' for name, count in counts.items())}",
            "bold",
        )
        _print_worst(SpillList((id, report) for id, report in in_order if report.suggested_review), out)
    return reports


def _read_jobs(path: Path, target: str | None) -> Sequence[VerifyJob]:
    folder = target if target and is_database_folder(target) else None
    jobs = SpillList(
        VerifyJob(
            id,
            record.text("sql") or "",
            record.text("question"),
            _database_in(folder, record) if folder else target,
            record.text("db_id"),
        )
        for id, record in with_ids(read_records(path, _COLUMNS))
    )
    if not jobs:
        raise InputError("there are no queries in this file", path=path)
    return jobs


def _database_in(target: str, record: Record) -> str:
    db_id = record.text("db_id")
    if db_id is None:
        raise record.error("--db is a folder, but there is no db_id to choose a database in it")
    if (found := find_database(Path(target).expanduser(), db_id)) is None:
        raise record.error(f"{target} has no database {db_id!r}")
    return str(found)


def _print_worst(stopped: Sequence[tuple[str, Report]], out: Path | None) -> None:
    if not stopped:
        return
    worst = heapq.nsmallest(
        _MAX_LISTED, stopped, key=lambda pair: (not pair[1].has_blocking(), pair[1].confidence)
    )
    heading("Queries stopped, by check")
    table = plain_table("<>")
    serious = (Severity.ERROR, Severity.CRITICAL)
    names = (
        name for _, report in stopped for name in {f.check for f in report.flags if f.severity in serious}
    )
    for name, count in sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])):
        table.add_row(name, f"{count:,}")
    draw(table)
    heading("Worst first" if len(stopped) <= _MAX_LISTED else f"The worst {_MAX_LISTED} of {len(stopped):,}")
    for id, report in worst:
        flag = report.flags[0]
        say(f"  {one_line(id, 60)}: {report.decision}, {flag.check}", DECISION_STYLES[report.decision])
        say(f"    {one_line(flag.message)}" + (f" ({one_line(flag.evidence)})" if flag.evidence else ""))
    say()
    say(f"Every report is in {out}" if out else "For every report in full, add --json or --out FILE")
