"""Keep passwords out of labels, logs and error messages."""

import re
from urllib.parse import unquote

_SECRET_KEY = r"\w*(?:password|passwd|pwd|secret|token|(?:api|private|client|server)_?key)"
_URL = re.compile(r"(\s*[A-Za-z][\w+.:-]*://)(.*)", re.DOTALL)
_BEFORE_OPTIONS = re.compile(
    r"(?:.*?@)?? (?:\[[^\]]*\] | [^:/?@\[] | :\d+(?=[,/?]))* (?:/[^?@]*)? (?=\?\w+=)", re.DOTALL | re.VERBOSE
)
_URL_OPTION = re.compile(rf"(?<=[?&;]){_SECRET_KEY}=([^&]*)&?", re.IGNORECASE)
_DSN_OPTION = re.compile(
    rf"""(?<![^\s;']) {_SECRET_KEY} \s*=\s* ('(?:\\.|[^'\\])*'? | .*?(?=\s+\w+\s*=|\s*\Z)) \s*""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)


def redact(target: str) -> str:
    """A URL or a key=value string without its passwords. Anything else comes back as it is."""
    return _split(target)[0]


def password_in(url: str) -> str | None:
    """The password that `redact` takes out of a URL, decoded. The account's wins over an option's."""
    secrets = _split(url)[1]
    return unquote(secrets[-1]) if secrets else None


def scrub(message: str, target: str) -> str:
    """A driver's message without the target's passwords, or the pieces it may have cut them into."""
    for secret in _split(target)[1]:
        pieces = {secret, unquote(secret), *re.split(r"[@/:?#,'\s]", secret)} - {""}
        for piece in sorted(pieces, key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message)
    return message


def _split(target: str) -> tuple[str, list[str]]:
    url = _URL.fullmatch(target)
    if not url:
        secrets = _DSN_OPTION.findall(target)
        return (_DSN_OPTION.sub("", target).rstrip() if secrets else target), secrets
    scheme, rest = url.groups()
    # People leave @, / and ? in a password unescaped, so it ends at the last @ before the options.
    end = found.end() if (found := _BEFORE_OPTIONS.match(rest)) else len(rest)
    address, options = rest[:end], rest[end:]
    secrets = _URL_OPTION.findall(options)
    if secrets:
        options = _URL_OPTION.sub("", options).rstrip("?&;")
    account, _, place = address.rpartition("@")
    user, colon, password = account.partition(":")
    if colon and not user.startswith("/"):
        secrets.append(password)
        address = f"{user}@{place}" if user else place
    return scheme + address + options, secrets
