"""`sqlverdict check --batch`: verify a file of queries, and list the worst first."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

from sqlverdict.cli.terminal import note, say, say_json_listing
from sqlverdict.cli.views.check_batch import print_worst
from sqlverdict.errors import InputError
from sqlverdict.evals.database_folder import find_database, is_database_folder
from sqlverdict.files.records import Column, Record, read_records, with_ids
from sqlverdict.files.spill import SpillDict, SpillList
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
        print_worst(SpillList((id, report) for id, report in in_order if report.suggested_review), out)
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
