"""`sqlverdict check --batch`: verify a file of queries, and list the worst first."""

from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

from sqlverdict.checks.flag import Severity
from sqlverdict.cli.terminal import complain, draw, one_line, say, say_json
from sqlverdict.cli.views.flags import DECISION_STYLES
from sqlverdict.cli.views.layout import heading, plain_table
from sqlverdict.errors import InputError
from sqlverdict.evals.database_folder import find_database
from sqlverdict.files.records import Column, Record, ids_of, read_records
from sqlverdict.storage.log_reader import LogFormat
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.verification.jobs import VerifyJob, VerifyWork, verify_all
from sqlverdict.verification.report import Decision, Report

CHECK_LOG = LogFormat(name="sqlverdict-check", version=1, record_type="query")

_COLUMNS = (
    Column("sql", ("generated_sql", "prediction", "predicted_sql"), fallbacks=("query",), required=True),
    Column("question", fallbacks=("prompt", "input")),
    Column("id", fallbacks=("question_id", "name"), is_id=True),
    Column("db_id", is_id=True),
)
_MAX_LISTED = 20


def check_batch(
    path: Path, target: str | None, work: VerifyWork, *, parallel: int | None, out: Path | None, as_json: bool
) -> list[Report]:
    jobs = _read_jobs(path, target)
    reports: dict[str, Report] = {}
    notes: dict[str, None] = {}
    with ExitStack() as stack:
        log = out and stack.enter_context(LogWriter.create(out, CHECK_LOG, {"batch": str(path)}))
        for job, verified in stack.enter_context(closing(verify_all(jobs, work, parallel))):
            reports[job.id] = verified.result.final_report
            notes.update(dict.fromkeys(verified.warnings))
            if log:
                log.append({"id": job.id, **reports[job.id].to_dict()})
        if log:
            log.finish(job.id for job in jobs)
    for note in notes:
        complain(f"note: {note}")
    in_order = {job.id: reports[job.id] for job in jobs}
    decisions = Counter(report.decision for report in reports.values())
    totals = {str(decision): decisions[decision] for decision in Decision}
    if as_json:
        listed = [{"id": id, **report.to_dict()} for id, report in in_order.items()]
        say_json({"total": len(jobs), "decisions": totals, "reports": listed})
    else:
        say(
            f"{len(jobs):,} checked: {', '.join(f'{count:,} to {name}' for name, count in totals.items())}",
            "bold",
        )
        _print_worst(in_order, out)
    return list(in_order.values())


def _read_jobs(path: Path, target: str | None) -> list[VerifyJob]:
    records = list(read_records(path, _COLUMNS))
    if not records:
        raise InputError("there are no queries in this file", path=path)
    ids = ids_of(records) or map(str, range(len(records)))
    return [
        VerifyJob(
            id,
            record.text("sql") or "",
            record.text("question"),
            _target_of(record, target),
            record.text("db_id"),
        )
        for id, record in zip(ids, records, strict=True)
    ]


def _target_of(record: Record, target: str | None) -> str | None:
    if target is None or "://" in target or not Path(target).expanduser().is_dir():
        return target
    db_id = record.text("db_id")
    if db_id is None:
        raise record.error("--db is a folder, but there is no db_id to choose a database in it")
    if (found := find_database(Path(target).expanduser(), db_id)) is None:
        raise record.error(f"{target} has no database {db_id!r}")
    return str(found)


def _print_worst(reports: dict[str, Report], out: Path | None) -> None:
    stopped = [(id, report) for id, report in reports.items() if report.suggested_review]
    if not stopped:
        return
    stopped.sort(key=lambda pair: (not pair[1].has_blocking(), pair[1].confidence))
    heading("Queries stopped, by check")
    table = plain_table("<>")
    serious = (Severity.ERROR, Severity.CRITICAL)
    names = [
        name for _, report in stopped for name in {f.check for f in report.flags if f.severity in serious}
    ]
    for name, count in sorted(Counter(names).items(), key=lambda pair: (-pair[1], pair[0])):
        table.add_row(name, f"{count:,}")
    draw(table)
    heading("Worst first" if len(stopped) <= _MAX_LISTED else f"The worst {_MAX_LISTED} of {len(stopped):,}")
    for id, report in stopped[:_MAX_LISTED]:
        flag = report.flags[0]
        say(f"  {one_line(id, 60)}: {report.decision}, {flag.check}", DECISION_STYLES[report.decision])
        say(f"    {one_line(flag.message)}" + (f" ({one_line(flag.evidence)})" if flag.evidence else ""))
    say()
    say(f"Every report is in {out}" if out else "For every report in full, add --json or --out FILE")
