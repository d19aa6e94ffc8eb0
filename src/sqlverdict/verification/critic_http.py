"""Post JSON to a provider. The key goes to that address alone, and into no message."""

import json
import math
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from sqlverdict.errors import InputError
from sqlverdict.verification.critic_reply import CriticError

_MAX_REPLY_BYTES = 2_000_000
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _NoRedirects(HTTPRedirectHandler):
    """Following one would hand the key to another address."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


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
        headers = {"Content-Type": "application/json", "User-Agent": "sqlverdict", **headers}
        try:
            status, reply = self._exchange(Request(self._url, json.dumps(body).encode(), headers))
        except (OSError, HTTPException, ValueError) as error:
            cause = error.reason if isinstance(error, URLError) else error
            if isinstance(cause, TimeoutError):
                raise CriticError(f"{self._name} did not answer within {self._seconds:g} s") from None
            raise CriticError(_without(key, f"{self._name} could not be reached: {cause}")) from None
        text = reply.decode(errors="replace")
        if status in (401, 403):  # Such a reply often quotes a part of the key.
            raise CriticError(f"{self._name} refused the API key or its rights (HTTP {status})")
        if status != 200:
            raise CriticError(f"{self._name} answered HTTP {status}{_explanation(text, key)}")
        try:
            return json.loads(_without(key, text))
        except (ValueError, RecursionError):
            raise CriticError(f"{self._name} did not answer with JSON. Check base_url") from None

    def _exchange(self, request: Request) -> tuple[int, bytes]:
        deadline = time.monotonic() + self._seconds
        opener = build_opener(_NoRedirects, ProxyHandler({} if self.host in _LOOPBACK else None))
        try:
            response = opener.open(request, timeout=self._seconds)
        except HTTPError as error:
            response = error
        reply = bytearray()
        with response:
            while chunk := response.read1(65_536):
                reply += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(reply) > _MAX_REPLY_BYTES:
                    raise CriticError(f"{self._name} sent more than {_MAX_REPLY_BYTES:,} bytes")
        return response.status, bytes(reply)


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
