"""Wait out a provider that is busy or briefly down."""

import math
import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from sqlverdict.errors import InputError
from sqlverdict.llm.errors import ErrorKind, LlmError

Reply = TypeVar("Reply")

DEFAULT_RETRIES = 4
DEFAULT_TIMEOUT_SECONDS = 300.0
LONGEST_WAIT_SECONDS = 120.0
# Not a time-out: the request may have been paid for, and each further try would take as long.
_WORTH_RETRYING = frozenset({ErrorKind.RATE_LIMIT, ErrorKind.API_CONNECTION, ErrorKind.API_ERROR})
_FAILURES_OF_AN_OUTAGE = 3


class Backoff:
    """The retries of all calls to one provider. A Retry-After given to one thread holds for all."""

    def __init__(self, retries: int = DEFAULT_RETRIES) -> None:
        if not isinstance(retries, int) or retries < 0:
            raise InputError(f"retries must be zero or more, not {retries!r}")
        self._retries = retries
        self._lock = threading.Lock()
        self._pause: tuple[float, LlmError] | None = None
        """Until when the provider asked to be left alone, and the error that said so."""
        self._failures_in_a_row = 0

    def call(self, request: Callable[[], Reply | LlmError]) -> Reply | LlmError:
        retry = 0
        while (refusal := self._wait_out_pause()) is None:
            reply = request()
            if not isinstance(reply, LlmError):
                self._failures_in_a_row = 0
                return reply
            if reply.kind not in _WORTH_RETRYING:
                return reply
            with self._lock:
                if reply.retry_after is not None:
                    until = time.monotonic() + reply.retry_after
                    self._pause = max(
                        self._pause or (until, reply), (until, reply), key=lambda pause: pause[0]
                    )
                # In an outage each call gets one try, so that a long suite does not wait for hours.
                if retry == self._retries or self._failures_in_a_row >= _FAILURES_OF_AN_OUTAGE:
                    self._failures_in_a_row += 1
                    return reply
            if reply.retry_after is None:
                time.sleep(min(2**retry, 30) * random.uniform(0.5, 1.5))
            retry += 1
        return refusal

    def _wait_out_pause(self) -> LlmError | None:
        """The provider's refusal, if it holds for longer than is worth waiting."""
        while (pause := self._pause) and (seconds := pause[0] - time.monotonic()) > 0:
            if seconds > LONGEST_WAIT_SECONDS:
                return pause[1]
            time.sleep(seconds + random.uniform(0, 0.25))  # Apart, so that threads do not return in a burst.
        return None


def longest_call(timeout_seconds: float, retries: int) -> float:
    """A bound on one call with all its tries and waits."""
    return (retries + 1) * (timeout_seconds + LONGEST_WAIT_SECONDS)


def checked_timeout(seconds: float | None) -> float:
    if seconds is None:
        return DEFAULT_TIMEOUT_SECONDS
    if not isinstance(seconds, int | float) or not 0 < seconds < math.inf:
        raise InputError(
            f"the solver's timeout must be a finite number of seconds above zero, not {seconds!r}"
        )
    return min(seconds, 2_000_000)  # Sockets count milliseconds in 32 bits.
