"""Where each value of a YAML document starts and ends in its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events

_DASH = re.compile(r"(?:\s|#[^\r\n]*|[&!]\S*)*")
_COLON = re.compile(r"\s*:")


class Entry(NamedTuple):
    """A key with its value, or an item with its dash."""

    key: str | None
    start: int
    key_end: int
    value_start: int
    """Just after the colon or the dash."""
    node: Node


@dataclass(slots=True)
class Node:
    start: int
    end: int
    """Just after the last character that is neither space nor comment."""
    style: str | None = None
    """A scalar's quote, or the sign of its block."""
    is_flow: bool = False
    anchor: str | None = None
    entries: list[Entry] = field(default_factory=list)
    """Empty for a scalar and for an alias."""


def root_node(text: str) -> Node:
    """The text must be valid YAML that holds a value."""
    stream: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
    return _node(next(event for event in stream if isinstance(event, events.NodeEvent)), stream, text)


def _node(event: Any, stream: Iterator[Any], text: str) -> Node:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, events.AliasEvent):
        return Node(start, end)
    if isinstance(event, events.ScalarEvent):
        return Node(start, start + len(text[start:end].rstrip(" \t\r\n")), event.style, anchor=event.anchor)
    node = Node(start, start, is_flow=bool(event.flow_style), anchor=event.anchor)
    while not isinstance(child := next(stream), events.CollectionEndEvent):
        if isinstance(event, events.MappingStartEvent):
            colon = _COLON.match(text, child.end_mark.index)
            key, first, after = child.value, child.start_mark.index, child.end_mark.index
            key_end, after, child = after, colon.end() if colon else after, next(stream)
        elif node.is_flow:
            key, first, after = None, child.start_mark.index, child.start_mark.index
            key_end = first
        else:
            skipped = _DASH.match(text, node.end)
            key, first = None, skipped.end() if skipped else node.end
            key_end, after = first, first + 1
        value = _node(child, stream, text)
        if value.start == value.end:  # The parser puts a missing value wherever it noticed the lack.
            value.start = value.end = after
        node.entries.append(Entry(key, first, key_end, after, value))
        node.end = value.end
    if node.is_flow:
        node.end = child.end_mark.index
    return node
