"""A conversation with a model behind a Chat Completions endpoint."""

import json
import os

from sqlverdict.errors import InputError
from sqlverdict.llm.backoff import DEFAULT_TIMEOUT_SECONDS, Backoff
from sqlverdict.llm.errors import ErrorKind, LlmError, kind_of_status, retry_after
from sqlverdict.llm.http import post_json
from sqlverdict.llm.secrets import scrub_message, secrets_of_url
from sqlverdict.llm.urls import check_url

Messages = list[dict[str, str]]


class Chat:
    """Set up by API_BASE_URL, MODEL_NAME and HF_TOKEN. No address is assumed, so none is called unasked."""

    def __init__(self) -> None:
        base_url, self.model, token = (
            os.environ.get(name, "").strip() for name in ("API_BASE_URL", "MODEL_NAME", "HF_TOKEN")
        )
        if not (base_url and self.model):
            raise InputError("set API_BASE_URL and MODEL_NAME, and HF_TOKEN if the endpoint needs a key")
        check_url(base_url, "API_BASE_URL")
        if not (token.isascii() and token.isprintable()):
            raise InputError("HF_TOKEN must be one line of ASCII")
        self._url = f"{base_url.rstrip('/')}/chat/completions"
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._secrets, self._backoff = [token, *secrets_of_url(base_url)], Backoff()

    def reply(self, messages: Messages) -> str | LlmError:
        reply = self._backoff.call(lambda: self._ask(messages))
        if isinstance(reply, LlmError):
            return LlmError(kind=reply.kind, message=scrub_message(reply.message, self._secrets)[:300])
        return reply

    def _ask(self, messages: Messages) -> str | LlmError:
        body = {"model": self.model, "messages": messages, "temperature": 0}
        response = post_json(self._url, body, self._headers, DEFAULT_TIMEOUT_SECONDS)
        if isinstance(response, LlmError):
            return response
        if (status := response.status) != 200:
            # A refusal's body often quotes a part of the key.
            detail = "check HF_TOKEN" if status in (401, 403) else response.text.strip()
            wait = retry_after(response.headers)
            return LlmError(kind=kind_of_status(status), message=f"HTTP {status}: {detail}", retry_after=wait)
        try:
            return str(json.loads(response.text)["choices"][0]["message"]["content"] or "")
        except (ValueError, RecursionError, LookupError, TypeError):
            message = "the reply is not a chat completion. Check API_BASE_URL"
            return LlmError(kind=ErrorKind.MALFORMED_OUTPUT, message=message)
