"""Ask a service over HTTP, with the retries, failures and secrecy that all such solvers share."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlverdict.llm.backoff import Backoff, checked_timeout
from sqlverdict.llm.errors import ErrorKind, LlmError, kind_of_status, retry_after
from sqlverdict.llm.secrets import scrub_message
from sqlverdict.llm.urls import public_url
from sqlverdict.solvers.base import SolverError, SolverOutput

if TYPE_CHECKING:
    from sqlverdict.llm.http import Response


class Service:
    """`advice` says what to check when the credentials are refused."""

    def __init__(self, url: str, *, timeout: float | None, retries: int, advice: str) -> None:
        self.name = public_url(url)
        self._url, self._advice = url, advice
        self._seconds = checked_timeout(timeout)
        self._backoff = Backoff(retries)

    def ask(
        self,
        body: Any,
        headers: Mapping[str, str],
        secrets: Sequence[str],
        read: Callable[[str], SolverOutput | LlmError],
    ) -> SolverOutput:
        """`read` gets the text of a successful response."""
        from sqlverdict.llm.http import post_json  # Here, so that no worker pays for importing ssl.

        def request() -> SolverOutput | LlmError:
            started = time.perf_counter()
            response = post_json(self._url, body, headers, self._seconds)
            if isinstance(response, LlmError):
                return response
            output = read(response.text) if 200 <= response.status < 300 else self._refusal(response)
            if isinstance(output, LlmError):
                return output
            return replace(output, latency_seconds=time.perf_counter() - started)

        reply = self._backoff.call(request)
        if isinstance(reply, SolverOutput):
            return reply
        message = " ".join(scrub_message(reply.message, secrets).split())[:400]
        return SolverOutput(error=SolverError.of(replace(reply, message=message, provider=self.name)))

    def _refusal(self, response: "Response") -> LlmError:
        status = response.status
        if status in (401, 403):  # Without the body, which often quotes a part of the key.
            return LlmError(kind=ErrorKind.AUTH, message=f"HTTP {status}. {self._advice}")
        detail = (
            "a redirect, which is not followed. Give the final URL" if status < 400 else response.text.strip()
        )
        message = f"HTTP {status}: {detail}".removesuffix(": ")
        return LlmError(
            kind=kind_of_status(status), message=message, retry_after=retry_after(response.headers)
        )
