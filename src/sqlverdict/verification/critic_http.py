"""Post JSON to a provider. The key goes to that address alone, and into no message."""

import json
import math
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from sqlverdict.errors import InputError
from sqlverdict.llm.errors import ErrorKind, LlmError
from sqlverdict.llm.http import post_json
from sqlverdict.verification.critic_reply import CriticError


class Endpoint:
    def __init__(self, base_url: str, path: str, timeout_seconds: float) -> None:
        try:
            parts = urlsplit(base_url.strip())
            is_plain = parts.scheme in ("http", "https") and parts.port != 0 and "@" not in parts.netloc
        except (ValueError, AttributeError):
            is_plain = False
        if not is_plain or not parts.hostname:
            raise InputError(
                "base_url must be an http:// or https:// address, with no user or password in it"
            )
        if not isinstance(timeout_seconds, int | float) or not 0 < timeout_seconds < math.inf:
            raise InputError(f"timeout_seconds must be a number above zero, not {timeout_seconds!r}")
        self.host: str = parts.hostname
        self._name, self._seconds = parts.netloc, timeout_seconds
        self._url = parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path).geturl()

    def post(self, body: Mapping[str, Any], headers: Mapping[str, str], key: str | None) -> Any:
        response = post_json(self._url, body, headers, self._seconds)
        if isinstance(response, LlmError):
            if response.kind is ErrorKind.TIMEOUT:
                raise CriticError(f"{self._name} did not answer within {self._seconds:g} s")
            raise CriticError(_without(key, f"{self._name} gave no usable reply: {response.message}"))
        status, _, text = response
        if status in (401, 403):  # Such a reply often quotes a part of the key.
            raise CriticError(f"{self._name} refused the API key or its rights (HTTP {status})")
        if status != 200:
            raise CriticError(f"{self._name} answered HTTP {status}{_explanation(text, key)}")
        try:
            return json.loads(_without(key, text))
        except (ValueError, RecursionError):
            raise CriticError(f"{self._name} did not answer with JSON. Check base_url") from None


def _explanation(text: str, key: str | None) -> str:
    try:
        error = json.loads(text)["error"]
        message = error["message"] if isinstance(error, dict) else error
    except (ValueError, RecursionError, LookupError, TypeError):
        return ""
    return ": " + " ".join(_without(key, str(message)).split())[:300]


def _without(key: str | None, text: str) -> str:
    # Local servers take any word as a key, and such a word may be part of an honest reply.
    return (
        text.replace(key, "***") if key and not (len(key) < 12 and key.isalpha()) and len(key) > 3 else text
    )
