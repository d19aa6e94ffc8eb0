"""Check and name an address that may hold a key."""

import re
from urllib.parse import urlsplit

from sqlverdict.errors import InputError


def check_url(url: str, name: str) -> None:
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, AttributeError):
        is_usable = False
    if not is_usable or not url.isprintable() or " " in url:
        # The text is left out, since there is no telling where a password is in it.
        raise InputError(
            f"{name} must be an http:// or https:// address. Percent-encode odd characters in it"
        )


def public_url(url: str) -> str:
    """Without its account and its options, since either may be a key."""
    return re.sub(r"[?#].*", "", re.sub(r"(?<=://)[^?#]*@", "", url), flags=re.DOTALL)
