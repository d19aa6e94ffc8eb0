"""Write a value as YAML, in the plainest form that reads back the same."""

from pathlib import Path
from typing import Any, Self

from sqlverdict.errors import InputError
from sqlverdict.files.yaml_tree import QuotedText, parse_yaml

_INLINE_WIDTH = 72
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t"}
_ONE_A_LINE = frozenset({"cases", "questions", "reference", "gold_sql", "query"})


class BareText(str):
    """A cell of `rows` that takes no quotes, since they would make text of a number."""


class RenamedKey(str):
    """Takes the place of another key, and so keeps the comments in its value."""

    former: str

    def __new__(cls, key: str, former: str) -> Self:
        made = super().__new__(cls, key)
        made.former = former
        return made


def inline(value: Any, style: str | None = None, *, in_flow: bool = True) -> str:
    """On one line. `style` is the quote that the value's predecessor had."""
    if value is None:
        return "null"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(each)}" for key, each in value.items()) + "}"
    wants_quotes = isinstance(value, QuotedText) or (style in ("'", '"') and not isinstance(value, BareText))
    if not wants_quotes and _reads_back_plain(value, in_flow):
        return str(value)
    if value.isprintable() and (style == "'" or (style != '"' and '"' in value and "'" not in value)):
        return "'" + str(value).replace("'", "''") + "'"
    return '"' + "".join(map(_escaped, value)) + '"'


def as_yaml(keys: dict[str, Any] | None) -> str:
    """To show. Empty for none."""
    return "\n".join(block_entry(key, value, 0) for key, value in (keys or {}).items() if value is not None)


def block_entry(key: str | None, value: Any, indent: int, style: str | None = None) -> str:
    """A key with its value, or else a dash with it. The first line is not indented."""
    head = "-" if key is None else f"{inline(key)}:"
    return head + block_value(key, value, indent, style)


def block_value(key: str | None, value: Any, indent: int, style: str | None = None) -> str:
    """What follows the colon of `key`, or a dash, that stands at `indent`."""
    margin = "\n" + " " * (indent + 2)
    if isinstance(value, str) and ("\n" in value or style in ("|", ">")) and _fits_a_block(value):
        lines = value.removesuffix("\n").split("\n")
        header = " |" if value.endswith("\n") else " |-"
        return header + "".join(margin + line if line else "\n" for line in lines)
    if not value or isinstance(value, str):
        return " " + inline(value, style, in_flow=False)
    is_row = key is None and isinstance(value, list)
    if is_row or (key not in _ONE_A_LINE and _is_short(key, value)):
        return " " + inline(value)
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    entries = [block_entry(name, each, indent + 2, style) for name, each in pairs]
    return (" " if key is None else margin) + margin.join(entries)


def _is_short(key: str | None, value: list[Any] | dict[str, Any]) -> bool:
    if isinstance(value, dict) and (key != "expect" or "query" in value):
        return False
    return len(inline(value)) <= _INLINE_WIDTH


def _fits_a_block(text: str) -> bool:
    body = text.removesuffix("\n")
    return bool(body) and body == body.strip() and body.replace("\n", "").replace("\t", "").isprintable()


def _reads_back_plain(text: str, in_flow: bool) -> bool:
    if not text.isprintable() or text.startswith(("'", '"')):
        return False
    try:
        read = parse_yaml(f"[{text}]" if in_flow else f"- {text}", Path()).value
    except InputError:
        return False
    return read == [text]


def _escaped(character: str) -> str:
    if character in _ESCAPES or character.isprintable():
        return _ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
