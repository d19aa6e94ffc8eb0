"""`sqlverdict fix`."""

from typer import Exit

from sqlverdict.cli import verifying as shared
from sqlverdict.cli.exit_codes import ExitCode
from sqlverdict.cli.terminal import say, say_json
from sqlverdict.errors import InputError
from sqlverdict.limits import DEFAULT_LIMITS, Limits


def fix(
    sql: shared.Sql = None,
    question: shared.Question = None,
    dialect: shared.Dialect = None,
    db: shared.Db = None,
    schema: shared.SchemaFile = None,
    policy: shared.PolicyFile = None,
    duckdb_path: shared.DuckDbPath = None,
    postgres_dsn: shared.PostgresDsn = None,
    timeout: shared.Timeout = DEFAULT_LIMITS.timeout_seconds,
    memory_mb: shared.MemoryMb = DEFAULT_LIMITS.memory_mb,
    as_json: shared.AsJson = False,
) -> None:
    """Repair the bugs whose intent is certain, and verify again. Exit with 1 if review is still needed."""
    from sqlverdict.cli.views.flags import print_flags
    from sqlverdict.verification.jobs import VerifyWork

    if sql is None:
        raise InputError("give the query with --sql, or --sql - to read it from standard input")
    limits = Limits(timeout_seconds=timeout, memory_mb=memory_mb)
    work = VerifyWork(limits=limits, dialect=dialect, schema_path=schema, policy_path=policy, repairs=True)
    result = shared.verify_one(sql, question, shared.one_target(db, duckdb_path, postgres_dsn), work)
    if as_json:
        say_json(result.to_dict())
    else:
        say(result.summary())
        say()
        print_flags(result.final_report)
        say("--- final SQL ---")
        say(result.final_sql.rstrip())
    if not result.verified:
        raise Exit(ExitCode.GATE_FAILED)
