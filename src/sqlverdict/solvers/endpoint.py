"""A system behind an HTTP endpoint, as a solver. docs/solvers.md gives the contract."""

import base64
import json
import os
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from sqlverdict.cases import EvalCase
from sqlverdict.errors import InputError
from sqlverdict.llm.backoff import DEFAULT_RETRIES, Backoff, checked_timeout
from sqlverdict.llm.errors import ErrorKind, LlmError, kind_of_status, retry_after
from sqlverdict.llm.secrets import scrub_answer, scrub_message, secrets_of_url
from sqlverdict.llm.urls import check_url, public_url
from sqlverdict.solvers.base import CANNOT_ANSWER, SolverError, SolverOutput

if TYPE_CHECKING:
    from sqlverdict.llm.http import Response

AUTH_VARIABLE = "SQLVERDICT_SOLVER_AUTH"
_SENT = ("id", "question", "dialect", "schema", "context", "db_id", "attempt")


class HttpSolver:
    """Posts each case as JSON. The Authorization header comes from SQLVERDICT_SOLVER_AUTH or the URL."""

    def __init__(self, url: str, *, timeout: float | None = None, retries: int = DEFAULT_RETRIES) -> None:
        check_url(url, "the solver's URL")
        parts = urlsplit(url)
        account, _, host = parts.netloc.rpartition("@")
        self._url = parts._replace(netloc=host).geturl()
        authorization = _authorization(account)
        self._headers = {"Authorization": authorization} if authorization else {}
        self._secrets = [authorization.rpartition(" ")[2], *secrets_of_url(url)]
        self._seconds = checked_timeout(timeout)
        self._backoff = Backoff(retries)

    def describe(self) -> dict[str, Any]:
        return {"name": public_url(self._url)}

    def solve(self, case: EvalCase) -> SolverOutput:
        body = {name: getattr(case, name) for name in _SENT}
        reply = self._backoff.call(lambda: self._request(body))
        if isinstance(reply, SolverOutput):
            return reply
        message = " ".join(scrub_message(reply.message, self._secrets).split())[:400]
        return SolverOutput(
            error=SolverError.of(replace(reply, message=message, provider=public_url(self._url)))
        )

    def _request(self, body: dict[str, Any]) -> SolverOutput | LlmError:
        from sqlverdict.llm.http import post_json  # Here, so that no worker pays for importing ssl.

        started = time.perf_counter()
        response = post_json(self._url, body, self._headers, self._seconds)
        if isinstance(response, LlmError):
            return response
        if not 200 <= response.status < 300:
            return _refusal(response)
        output = self._read(response.text)
        if isinstance(output, LlmError):
            return output
        return replace(output, latency_seconds=time.perf_counter() - started)

    def _read(self, text: str) -> SolverOutput | LlmError:
        try:
            data = json.loads(text)
        except (ValueError, RecursionError):
            data = None
        if not isinstance(data, dict) or data.keys().isdisjoint(("sql", "cannot_answer")):
            # A login page or another route. No answer of the system's was seen, so none is failed.
            message = (
                f'the reply is not a JSON object with "sql" or "cannot_answer": {text.strip() or "(empty)"}'
            )
            return LlmError(kind=ErrorKind.BAD_REQUEST, message=message)
        usage: dict[str, Any] = {
            name: data.get(name) for name in ("prompt_tokens", "completion_tokens", "cost_usd")
        }
        sql = CANNOT_ANSWER if data.get("cannot_answer") is True else data.get("sql")
        try:
            if sql is None or (isinstance(sql, str) and not sql.strip()):
                empty = SolverError(kind=ErrorKind.EMPTY_RESPONSE, message="the reply is empty")
                return SolverOutput(error=empty, **usage)
            if not isinstance(sql, str):
                raise InputError(f"sql must be a string, not {type(sql).__name__}")
            return SolverOutput(output=scrub_answer(sql, self._secrets), **usage)
        except InputError as error:
            return LlmError(kind=ErrorKind.BAD_REQUEST, message=f"the reply breaks the contract: {error}")


def _authorization(account: str) -> str:
    if value := os.environ.get(AUTH_VARIABLE, "").strip():
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{AUTH_VARIABLE} must be one line of ASCII")
        return value if " " in value else f"Bearer {value}"
    user, _, password = map(unquote, account.partition(":"))
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}" if account else ""


def _refusal(response: "Response") -> LlmError:
    status = response.status
    if status in (401, 403):  # Without the body, which often quotes a part of the key.
        return LlmError(kind=ErrorKind.AUTH, message=f"HTTP {status}. Check {AUTH_VARIABLE}")
    detail = (
        "a redirect, which is not followed. Give the final URL" if status < 400 else response.text.strip()
    )
    message = f"HTTP {status}: {detail}".removesuffix(": ")
    return LlmError(kind=kind_of_status(status), message=message, retry_after=retry_after(response.headers))
