"""Read a long file piece by piece.

Only what is plainly well formed is read here. The rest is left to the readers of whole files, which know
the odd encodings and shapes, and can say what is wrong.
"""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sqlverdict.files.json_items import STRICT, Document, Item, check_keys, items_of_lines
from sqlverdict.files.spill import SpillList
from sqlverdict.files.text import BINARY_STARTS, encoding_of, tidy_lines

LONG_BYTES = 256 * 1024
_PIECE = 64 * 1024
_SPACE = re.compile(r"[ \t\n]*")


def start_of_long_text(path: Path) -> str | None:
    """None unless the file is long, can be read twice, and is Unicode text throughout."""
    try:
        if not path.is_file() or path.stat().st_size <= LONG_BYTES:
            return None
        if any("\0" in piece for piece in _pieces(path)):
            return None
        start = next(_pieces(path), "")
    except (OSError, ValueError):
        return None
    return None if start.startswith("```") or not start.strip() else start


def lines_of(path: Path) -> Iterator[str]:
    unended: list[str] = []
    for piece in _pieces(path):
        *lines, last = piece.split("\n")
        if lines:
            yield "".join([*unended, lines[0]])
            yield from lines[1:]
            unended.clear()
        unended.append(last)
    if last := "".join(unended):
        yield last


def parse_long_json(path: Path, start: str) -> Document | None:
    """JSON Lines, an array, or an object of plain values. None for anything else."""
    first, _, rest = start.lstrip().partition("\n")
    if rest.strip() and _is_json(first):
        return Document(path, start, "lines", SpillList(items_of_lines(lines_of(path), path)), is_whole=False)
    try:
        items = SpillList(_members(_Scanner(_pieces(path))))
    except (ValueError, ArithmeticError, RecursionError):
        return None
    if first.startswith("["):
        return Document(path, start, "array", items, is_whole=False)
    check_keys(items, path)
    return Document(path, start, "object", items, is_whole=False)


def _pieces(path: Path) -> Iterator[str]:
    with path.open("rb") as binary:
        sample = binary.read(_PIECE)
    if sample.startswith(BINARY_STARTS):
        raise ValueError("not text")
    with path.open(encoding=encoding_of(sample) or "utf-8", newline="") as file:
        piece = file.read(_PIECE).lstrip("\ufeff")
        while piece:
            # What a line end means depends on what follows it, so no piece stops at one.
            while piece[-1] in "\r\n" and (more := file.read(1)):
                piece += more
            yield tidy_lines(piece)
            piece = file.read(_PIECE)


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


class _Scanner:
    """Raises ValueError at whatever it does not expect."""

    def __init__(self, pieces: Iterable[str]) -> None:
        self.line = 1
        self._pieces = iter(pieces)
        self._text, self._position = "", 0

    def peek(self) -> str:
        """The next character that is no space, or nothing at the end."""
        while True:
            if space := _SPACE.match(self._text, self._position):
                self._move_to(space.end())
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def take(self, *allowed: str) -> str:
        if (found := self.peek()) not in allowed:
            raise ValueError(found)
        self._move_to(self._position + len(found))
        return found

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = STRICT.raw_decode(self._text, self._position)
            except json.JSONDecodeError:
                if not self._read_more():
                    raise
            else:
                # A number may go on in the next piece, even after "1" of "1e-".
                if end + 2 < len(self._text) or not self._read_more():
                    self._move_to(end)
                    return value

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """At least doubles what is unread, so that a long value is not parsed over and over."""
        unread, more = self._text[self._position :], ""
        while len(more) <= len(unread) and (piece := next(self._pieces, None)) is not None:
            more += piece
        if more:
            self._text, self._position = unread + more, 0
        return bool(more)


def _members(scanner: _Scanner) -> Iterator[Item]:
    closer = "]" if scanner.take("[", "{") == "[" else "}"
    while True:
        scanner.peek()
        line, key = scanner.line, scanner.value() if closer == "}" else ""
        if closer == "}":
            scanner.take(":")
        if not isinstance(key, str) or (closer == "}" and scanner.peek() in ("[", "{")):
            raise ValueError("not an object of plain values")
        yield Item(line, scanner.value(), key)
        if scanner.take(",", closer) == closer:
            scanner.take("")
            return
