"""Make a YAML text hold another value, by changing only the characters of what differs.

A round trip through a YAML library would indent, wrap and quote the whole file afresh.
"""

import re
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlverdict.errors import InputError
from sqlverdict.files.yaml_tree import QuotedText, parse_yaml
from sqlverdict.web.editing.spans import Entry, Node, root_node
from sqlverdict.web.editing.writing import BareText, RenamedKey, block_entry, block_value, inline

_LINE_END = re.compile(r"\r\n|\r|\n|\Z")
_SPACE = re.compile(r"\s*")
_COMMA = re.compile(r"(?:\s|#[^\r\n]*)*+(,[ \t]*)")
_REST_OF_LINE = re.compile(r"[ \t]*(,?)[ \t]*(?:#[^\r\n]*)?(?=[\r\n])")
_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+)*[|>][-+\d]*([^\r\n]*)")

_Slot = tuple[Entry | None, str | None, Any, Any]
"""An entry of the new value: the one that it keeps, if any, its key, and its old and new value."""


def rewrite(text: str, old: dict[str, Any], new: dict[str, Any], path: Path) -> str:
    """`old` is what `text` holds. The result is read back, and refused unless it holds exactly `new`."""
    root = root_node(text)
    # A block would swallow a comment that stands deep below it. Text in quotes cannot.
    for blocks in (True, False):
        splicer = _Splicer(text, blocks=blocks)
        splicer.patch_entries(root, _slots(root, old, new) or [])
        try:
            if _same(parse_yaml(result := splicer.result(), path).value, new):
                return result
        except InputError:
            continue
    raise InputError(
        "this part of the file is shared through a YAML anchor, or laid out in a way that cannot be changed "
        "safely from here. Make this change in an editor",
        path=path,
    )


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(new, QuotedText | BareText) and isinstance(old, QuotedText) != isinstance(new, QuotedText):
        return False
    return bool(old == new)


def _slots(node: Node, old: Any, new: Any) -> list[_Slot] | None:
    """None if no entry can be kept, so that the value is written afresh."""
    slots: list[_Slot] = []
    if node.entries and isinstance(old, dict) and isinstance(new, dict):
        own = {entry.key: entry for entry in node.entries}
        for key, value in new.items():
            if isinstance(key, RenamedKey) and key.former in own:
                slots.append((own[key.former], key, old[key.former], value))
            elif key in own or key not in old or not _same(old[key], value):  # else a merge supplies it
                slots.append((own.get(key), key, old.get(key), value))
        if "<<" in own:
            slots.insert(0, (own["<<"], "<<", None, None))
    elif node.entries and isinstance(old, list) and isinstance(new, list):
        for first, last, start, end in _stretches(old, new):
            for i, value in enumerate(new[start:end], first):
                slots.append(
                    (node.entries[i], None, old[i], value) if i < last else (None, None, None, value)
                )
    return slots if any(slot[0] for slot in slots) else None


def _stretches(old: list[Any], new: list[Any]) -> list[tuple[int, int, int, int]]:
    """Ranges of `old`, each with the range of `new` that takes its place."""
    if len(old) == len(new):
        return [(0, len(old), 0, len(new))]
    # Cases that read the same may differ in their comments, so they are told apart by identity.
    before, after = (
        [id(item) if isinstance(item, dict) else repr(item) for item in each] for each in (old, new)
    )
    return [opcode[1:] for opcode in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()]


class _Splicer:
    def __init__(self, text: str, *, blocks: bool) -> None:
        self._text, self._blocks = text, blocks
        self._splices: list[tuple[int, int, str]] = []

    def result(self) -> str:
        parts, position, newline = [], 0, line_ending(self._text)
        for start, end, new in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self._text[position:start], new.replace("\n", newline)]
            position = max(position, end)
        return "".join(parts) + self._text[position:]

    def patch_entries(self, node: Node, slots: list[_Slot]) -> None:
        kept = {entry.start for entry, *_ in slots if entry}
        first = next((entry for entry in node.entries if entry.start in kept), None)
        if first is None:
            return
        previous: Entry | None = None
        for entry, key, old, new in slots:
            if entry is None:
                self._insert(node, previous, first, key, new)
                continue
            if key is not None and key != entry.key:
                self._splices.append((entry.start, entry.key_end, inline(key)))
            self._patch(node, previous := entry, old, new)
        previous = None
        for is_kept, run in groupby(node.entries, key=lambda entry: entry.start in kept):
            entries = list(run)
            if is_kept:
                previous = entries[-1]
            else:
                self._remove(node, entries, previous)

    def _patch(self, parent: Node, entry: Entry, old: Any, new: Any) -> None:
        node = entry.node
        if _same(old, new):
            return
        if slots := _slots(node, old, new):
            self.patch_entries(node, slots)
            return
        if node.entries and new in ([], {}):
            self._remove(node, node.entries, None if node.is_flow else entry)
            if not node.is_flow:
                self._splices.append((entry.value_start, entry.value_start, f" {inline(new)}"))
            return
        if old in ([], {}) and type(new) is type(old) and "#" in self._text[node.start : node.end]:
            self._splices.append((node.end - 1, node.end - 1, inline(new)[1:-1]))
            return
        anchor = f" &{node.anchor}" if node.anchor else ""
        if parent.is_flow:
            space = " " * (entry.key is not None and node.start == node.end)
            self._splices.append(
                (node.start, node.end, space + f"{anchor} {inline(new, node.style)}".lstrip())
            )
            return
        written = block_value(entry.key, new, self._column(entry.start), node.style)
        if not self._blocks or (node.is_flow and old):
            written = " " + inline(new, node.style, in_flow=False)
        head, newline, rest = written.partition("\n")
        comments = "".join(self._comments(entry))
        self._splices.append(
            (entry.value_start, self._line_end(node.end), f"{anchor}{head}{comments}{newline}{rest}")
        )

    def _comments(self, entry: Entry) -> list[str]:
        """Those around a value that is replaced: before it, in the header of its block, and after it."""
        node, text = entry.node, self._text
        around = [text[entry.value_start : node.start], text[node.end : self._line_end(node.end)]]
        if node.style in ("|", ">") and (header := _BLOCK_HEADER.match(text, node.start)):
            around.insert(1, header[1])
        return [comment for part in around for comment in re.findall(r"[ \t]+#[^\r\n]*", part)]

    def _insert(self, node: Node, after: Entry | None, first: Entry, key: str | None, value: Any) -> None:
        indent = self._column(first.start)
        if node.is_flow:
            written, gap = inline(value) if key is None else f"{inline(key)}: {inline(value)}", ", "
            rest = after and _REST_OF_LINE.match(self._text, after.node.end)
            if after and rest and self._blocks and self._starts_its_line(after):
                # One entry a line, and the comment at the end of this one stays there.
                self._splices.append((after.node.end, after.node.end, "" if rest[1] else ","))
                self._splices.append((rest.end(), rest.end(), "\n" + " " * indent + written + rest[1]))
                return
        else:
            is_spaced = key is None and isinstance(value, dict) and self._is_spaced(node)
            written, gap = block_entry(key, value, indent), "\n" * (1 + is_spaced) + " " * indent
            if not self._blocks:
                written = ("- " if key is None else f"{inline(key)}: ") + inline(value, in_flow=False)
        if after is None:
            self._splices.append((first.start, first.start, written + gap))
        else:
            end = after.node.end if node.is_flow else self._line_end(after.node.end)
            self._splices.append((end, end, gap + written))

    def _remove(self, node: Node, entries: list[Entry], previous: Entry | None) -> None:
        """Comments on lines of their own above an entry stay: they may head a whole section."""
        if node.is_flow:
            self._remove_from_flow(entries, previous)
            return
        for entry in entries:
            start, end = entry.start, self._line_end(entry.node.end)
            if previous is None:
                space = _SPACE.match(self._text, end)
                end = space.end() if space else end
            else:
                start = self._line_end(len(self._text[:start].rstrip()))
            self._splices.append((start, end, ""))

    def _remove_from_flow(self, entries: list[Entry], previous: Entry | None) -> None:
        text = self._text
        for entry in entries:
            start, end = entry.start, entry.node.end
            rest, comma = _REST_OF_LINE.match(text, end), _COMMA.match(text, end)
            if rest and self._starts_its_line(entry):
                start, end = self._line_end(len(text[:start].rstrip())), rest.end()
            self._splices.append((start, end, ""))
            if comma is None and previous:  # The last entry takes the comma before it.
                comma = _COMMA.match(text, previous.node.end)
                if comma and text.startswith("#", comma.end()):
                    self._splices.append((comma.start(1), comma.start(1) + 1, ""))
                    continue
            if comma and not start <= comma.start(1) < end:
                self._splices.append((*comma.span(1), ""))

    def _starts_its_line(self, entry: Entry) -> bool:
        return not self._text[entry.start - self._column(entry.start) : entry.start].strip()

    def _is_spaced(self, node: Node) -> bool:
        """True if a blank line stands before the last entry."""
        if len(node.entries) < 2:
            return False
        between = self._text[node.entries[-2].node.end : node.entries[-1].start]
        return bool(re.search(r"\n[ \t\r]*\n", between))

    def _line_end(self, position: int) -> int:
        found = _LINE_END.search(self._text, position)
        return found.start() if found else position

    def _column(self, position: int) -> int:
        return position - max(self._text.rfind(end, 0, position) for end in "\r\n") - 1


def line_ending(text: str) -> str:
    """The commonest."""
    return max(("\n", "\r\n", "\r"), key=_LINE_END.findall(text).count)
