"""The ways in which a call to a model or a solver goes wrong."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum


class ErrorKind(StrEnum):
    TIMEOUT = "timeout"
    RATE_LIMIT = "rate_limit"
    AUTH = "auth"
    CONTEXT_WINDOW_EXCEEDED = "context_window_exceeded"
    BAD_REQUEST = "bad_request"
    API_CONNECTION = "api_connection"
    API_ERROR = "api_error"
    MALFORMED_OUTPUT = "malformed_output"
    EMPTY_RESPONSE = "empty_response"
    INVALID_STRUCTURED_OUTPUT = "invalid_structured_output"
    EXCEPTION = "exception"


@dataclass(frozen=True, kw_only=True, slots=True)
class LlmError:
    """A failed call. It is returned, never raised."""

    kind: ErrorKind | str
    message: str
    provider: str | None = None
    cause: BaseException | None = field(default=None, repr=False, compare=False)
    retry_after: float | None = None
    """The seconds that the provider asked us to wait."""


def kind_of_status(status: int) -> ErrorKind:
    special = {
        401: ErrorKind.AUTH,
        408: ErrorKind.TIMEOUT,
        413: ErrorKind.CONTEXT_WINDOW_EXCEEDED,
        429: ErrorKind.RATE_LIMIT,
    }
    return special.get(status, ErrorKind.API_ERROR if status >= 500 else ErrorKind.BAD_REQUEST)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The wait that a response asks for, in seconds or as a date."""
    from email.utils import parsedate_to_datetime

    text = next((value for name, value in headers.items() if name.lower() == "retry-after"), "")
    try:
        seconds = float(text)
    except ValueError:
        try:
            moment = parsedate_to_datetime(text)
        except ValueError:
            return None
        seconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    return max(seconds, 0.0) if math.isfinite(seconds) else None
