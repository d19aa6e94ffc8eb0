"""Keep keys out of logs, caches and messages."""

import os
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

_HIDDEN = "***"
_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|AUTH)(?:_|$)", re.IGNORECASE)
_LOOKS_SECRET = re.compile(
    r"""(?<=://)[^/\s'"]+(?=@)                  # an account in a URL
    | (?<=Bearer\ )[\w.~+/=-]{8,}
    | \b(?:sk-|gsk_|hf_|xai-|AIza)[\w*-]{12,}   # providers' own prefixes""",
    re.VERBOSE,
)
_URL_OPTION = re.compile(r"([?&][\w-]*(?:key|token|secret|password|sig|signature|code)=)([^&\s'\"]+)", re.I)
# In a connection string, or in the repr of a dict or a client.
_SETTING = re.compile(
    r"""((?:password|pwd|api[_-]?key|secret)(?:=|['"]:\ ?))('[^']*'|"[^"]*"|[^\s'",;&)]+)""",
    re.IGNORECASE | re.VERBOSE,
)
_SHORTEST_IN_MESSAGES = 6
# Changing an answer could change its verdict, and a query may need a short password or a TENANT_KEY.
_CREDENTIAL_NAME = re.compile(r"(?:(?:API|ACCESS|SECRET)_?KEY|TOKEN|SECRET|PASSWORD|AUTH)$", re.IGNORECASE)
_SHORTEST_IN_ANSWERS = 16


def scrub_message(message: str, secrets: Iterable[str] = ()) -> str:
    """Without the given secrets, the environment's, or anything that looks like one."""
    message = _without(message, (*secrets, *_from_environment(_SECRET_NAME)), _SHORTEST_IN_MESSAGES)
    message = _SETTING.sub(rf"\1{_HIDDEN}", message)
    return _URL_OPTION.sub(rf"\1{_HIDDEN}", _LOOKS_SECRET.sub(_HIDDEN, message))


def scrub_answer(answer: str, secrets: Iterable[str] = ()) -> str:
    return _without(answer, (*secrets, *_from_environment(_CREDENTIAL_NAME)), _SHORTEST_IN_ANSWERS)


def secrets_of_url(url: str) -> list[str]:
    parts = urlsplit(url)
    options = [match[2] for match in _URL_OPTION.finditer(url)]
    found = [parts.password or parts.username or "", *options]
    return [form for secret in found if secret for form in (secret, unquote(secret))]


def _from_environment(names: re.Pattern[str]) -> list[str]:
    values = (value.strip() for name, value in os.environ.copy().items() if names.search(name))
    return [part for value in values for part in (value, value.rpartition(" ")[2])]


def _without(text: str, secrets: Iterable[str], shortest: int) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, _HIDDEN)
    return text
