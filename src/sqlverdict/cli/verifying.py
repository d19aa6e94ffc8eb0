"""What `check` and `fix` share: their options, and verifying one query in a worker."""

from __future__ import annotations

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from sqlverdict.cli.terminal import note
from sqlverdict.errors import InputError

if TYPE_CHECKING:
    from sqlverdict.verification.jobs import VerifyWork
    from sqlverdict.verification.repair_result import RepairResult

Sql = Annotated[str | None, Option("--sql", metavar="SQL", help="The query, or - to read standard input.")]
Question = Annotated[str | None, Option(metavar="TEXT", help="The question that the query should answer.")]
Dialect = Annotated[str | None, Option(metavar="NAME", help="Default: the database's, or else duckdb.")]
Db = Annotated[str | None, Option(metavar="TARGET", help="A SQLite or DuckDB file, or a URL.")]
DuckDbPath = Annotated[str | None, Option(metavar="FILE", help="The same as --db.")]
PostgresDsn = Annotated[str | None, Option(metavar="DSN", help="The same as --db.")]
SchemaFile = Annotated[
    Path | None, Option(metavar="FILE", help="DDL, tables.json or a dbt manifest. Default: the database's.")
]
PolicyFile = Annotated[Path | None, Option(metavar="FILE", help="A policy in YAML.")]
Timeout = Annotated[float, Option(metavar="SECONDS", help="Time limit of one query.")]
MemoryMb = Annotated[int, Option(metavar="N", help="Memory limit of one query.")]
AsJson = Annotated[bool, Option("--json", "--json-out", help="Print only JSON on standard output.")]


def one_target(*targets: str | None) -> str | None:
    given = [target for target in targets if target is not None]
    if len(given) > 1:
        raise InputError("give only one of --db, --duckdb-path and --postgres-dsn")
    return given[0] if given else None


def verify_one(sql: str, question: str | None, target: str | None, work: VerifyWork) -> RepairResult:
    from sqlverdict.files.text import decode
    from sqlverdict.verification.jobs import VerifyJob, verify_all

    if sql == "-":
        sql = decode(sys.stdin.buffer.read(), "standard input")
    with closing(verify_all([VerifyJob("0", sql, question, target)], work, 1)) as results:
        verified = next(results)[1]
    for warning in verified.warnings:
        note(warning)
    return verified.result
