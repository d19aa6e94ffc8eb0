"""Why a job gave no result."""

import traceback
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from sqlverdict.errors import SqlVerdictError


class Cause(StrEnum):
    DEADLINE = "deadline"
    MEMORY = "memory"
    CRASH = "crash"
    EXCEPTION = "exception"


@dataclass(frozen=True, kw_only=True, slots=True)
class JobFailure:
    """Stands in for the result of a job that was killed, died or raised."""

    cause: Cause
    phase: str
    """The job's last `enter_phase`, or empty."""
    message: str
    """Completes a sentence about the job: "ran past the time limit of 30 s"."""
    traceback: str | None = None

    @classmethod
    def of(cls, error: BaseException, phase: str = "") -> Self:
        if isinstance(error, MemoryError):
            return cls(cause=Cause.MEMORY, phase=phase, message="ran out of memory")
        return cls(
            cause=Cause.EXCEPTION,
            phase=phase,
            message=f"raised {type(error).__name__}: {error}".removesuffix(": "),
            traceback="".join(traceback.format_exception(error)),
        )


class WorkerStartError(SqlVerdictError):
    """A worker process cannot start, so no job can run."""
