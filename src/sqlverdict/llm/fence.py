"""Set text apart in a prompt, so that instructions inside it read as data."""

import hashlib
from collections.abc import Mapping


def fence(blocks: Mapping[str, str | None]) -> str:
    """Each text that is not empty, between a BEGIN and an END line with its name."""
    # A text cannot hold its own hash, so it cannot close its block. The same texts give the same prompt.
    mark = hashlib.sha256(ascii(dict(blocks)).encode()).hexdigest()[:24]
    return "\n\n".join(
        f"BEGIN {name} {mark}\n{text}\nEND {name} {mark}" for name, text in blocks.items() if text
    )
