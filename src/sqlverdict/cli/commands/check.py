"""`sqlverdict check`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from sqlverdict.cli import options
from sqlverdict.cli.exit_codes import ExitCode
from sqlverdict.cli.terminal import say_json
from sqlverdict.cli.verifying import one_target, verify_one
from sqlverdict.errors import InputError
from sqlverdict.limits import DEFAULT_LIMITS, Limits


def check(
    sql: options.Sql = None,
    question: options.Question = None,
    dialect: options.Dialect = None,
    db: options.Db = None,
    schema: options.SchemaFile = None,
    policy: options.PolicyFile = None,
    batch: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="CSV, JSON, JSONL or xlsx with sql, and optionally question, id and db_id."
        ),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="With --batch: log every report here.")] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    duckdb_path: options.DuckDbPath = None,
    postgres_dsn: options.PostgresDsn = None,
    timeout: options.Timeout = DEFAULT_LIMITS.timeout_seconds,
    memory_mb: options.MemoryMb = DEFAULT_LIMITS.memory_mb,
    as_json: options.AsJsonOut = False,
) -> None:
    """Look for silent bugs in a query. Exit with 0 to deliver, 1 to review, 2 to reject."""
    from sqlverdict.cli.views.flags import print_report
    from sqlverdict.verification.jobs import VerifyWork

    target = one_target(db, duckdb_path, postgres_dsn)
    limits = Limits(timeout_seconds=timeout, memory_mb=memory_mb)
    work = VerifyWork(limits=limits, dialect=dialect, schema_path=schema, policy_path=policy)
    if batch is not None:
        from sqlverdict.cli.check_batch import check_batch

        if sql is not None or question is not None:
            raise InputError("--batch takes each query and question from its file: drop --sql and --question")
        reports = check_batch(
            batch, target, work, parallel=jobs, scheduler=scheduler, out=out, as_json=as_json
        )
    elif sql is None:
        raise InputError("give a query with --sql (- reads standard input), or a file of them with --batch")
    elif out is not None:
        raise InputError("--out goes with --batch. For one query, use --json")
    elif scheduler is not None:
        raise InputError("--scheduler goes with --batch")
    else:
        reports = [report := verify_one(sql, question, target, work).final_report]
        if as_json:
            say_json(report.to_dict())
        else:
            print_report(report)
    if any(report.has_blocking() for report in reports):
        raise Exit(ExitCode.REJECTED)
    if any(report.suggested_review for report in reports):
        raise Exit(ExitCode.GATE_FAILED)
