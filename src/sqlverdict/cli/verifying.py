"""What `check` and `fix` share: verifying one query in a worker."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

from sqlverdict.cli.terminal import note, read_standard_input
from sqlverdict.errors import InputError

if TYPE_CHECKING:
    from sqlverdict.verification.jobs import VerifyWork
    from sqlverdict.verification.repair_result import RepairResult


def one_target(*targets: str | None) -> str | None:
    given = [target for target in targets if target is not None]
    if len(given) > 1:
        raise InputError("give only one of --db, --duckdb-path and --postgres-dsn")
    return given[0] if given else None


def verify_one(sql: str, question: str | None, target: str | None, work: VerifyWork) -> RepairResult:
    from sqlverdict.verification.jobs import VerifyJob, verify_all

    if sql == "-":
        sql = read_standard_input()
    with closing(verify_all([VerifyJob("0", sql, question, target)], work, 1)) as results:
        verified = next(results)[1]
    for warning in verified.warnings:
        note(warning)
    return verified.result
