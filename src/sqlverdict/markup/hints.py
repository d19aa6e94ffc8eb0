"""Help with a name that was mistyped."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches


def did_you_mean(
    word: str, known: Iterable[str], *, written: Callable[[str], str] = repr, cutoff: float = 0.6
) -> str:
    """A sentence with the nearest known name, or "" if none is near."""
    return "".join(f"Did you mean {written(near)}?" for near in get_close_matches(word, known, 1, cutoff))


def then_did_you_mean(word: str, known: Iterable[str]) -> str:
    """The same, to follow a message that has no full stop of its own."""
    hint = did_you_mean(word, known)
    return hint and f". {hint}"


def backticked(key: str) -> str:
    return f"`{key}`"
