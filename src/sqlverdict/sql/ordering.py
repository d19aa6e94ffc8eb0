"""Find the ORDER BY and LIMIT of each query block, and rewrite them to expose ties.

Ties are found by the engine, not by us: a block is run with its output columns as further sort
keys, once ascending and once descending. Rows that change places were tied. That holds under any
collation or NULL order, and for set operations and stars, without knowing what the keys mean.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from sqlglot.tokens import Token

from sqlverdict.sql.readonly import QUERY_STARTS
from sqlverdict.sql.tokens import CLOSERS, OPENERS, Edit

_TAIL_WORDS = frozenset({"LIMIT", "OFFSET", "FETCH"})
_SIGNS_OF_A_BLOCK = _TAIL_WORDS | {"ORDER BY", "ORDER", "TOP"}
_SET_OPERATORS = frozenset({"UNION", "EXCEPT", "INTERSECT"})
_BEFORE_A_NAME = frozenset({".", "AS", ",", "SELECT", "ORDER BY", "GROUP BY", "WHERE", "AND", "OR", "WITH"})
_NULLS_FOLLOW_DIRECTION = frozenset({"sqlite", "mysql", "tsql"})


@dataclass(frozen=True, slots=True)
class Cut:
    """A LIMIT, OFFSET, FETCH or TOP."""

    start: int
    end: int
    template: str
    """The same kind of clause, for any number of rows from the first."""
    offset: int | None
    """None if it is not a plain number."""
    count: int | None


@dataclass(frozen=True, slots=True)
class Block:
    """A query, or a bracketed query inside it, that sorts or cuts its rows."""

    start: int
    end: int
    is_outermost: bool
    is_sorted: bool
    keys_end: int
    """Where a further sort key would go."""
    cut: Cut | None
    width: int | None
    """The number of output columns, unless a star hides it."""

    def with_tie_breakers(self, columns: Iterable[int], descending: bool, dialect: str) -> Edit:
        direction = " DESC" if descending else " ASC"
        if dialect == "sqlite":
            direction = " COLLATE BINARY" + direction
        if dialect not in _NULLS_FOLLOW_DIRECTION:
            direction += " NULLS LAST" if descending else " NULLS FIRST"
        keys = ", ".join(f"{column + 1}{direction}" for column in columns)
        return self.keys_end, self.keys_end, f"{',' if self.is_sorted else ' ORDER BY'} {keys} "

    def with_first(self, count: int) -> list[Edit]:
        return [(self.cut.start, self.cut.end, self.cut.template.format(count))] if self.cut else []


def find_blocks(tokens: list[Token], words: list[str]) -> list[Block]:
    if _SIGNS_OF_A_BLOCK.isdisjoint(words):
        return []
    blocks = []
    # For each open bracket: where it starts, and the tokens that stand directly inside it.
    stack: list[tuple[int, list[int]]] = [(0, [])]
    for i, token in enumerate(tokens):
        if token.token_type in OPENERS:
            stack[-1][1].append(i)
            stack.append((i + 1, []))
        elif token.token_type in CLOSERS and len(stack) > 1:
            first, own = stack.pop()
            stack[-1][1].append(i)
            wraps_everything = first == len(tokens) - i and all(word == "(" for word in words[:first])
            wraps_everything = wraps_everything and all(word == ")" for word in words[i:])
            if _is_query(words, first) and (block := _read(tokens, words, own, wraps_everything)):
                blocks.append(block)
        else:
            stack[-1][1].append(i)
    if block := _read(tokens, words, stack[0][1], is_outermost=True):
        blocks.append(block)
    return blocks


def _is_query(words: list[str], first: int) -> bool:
    while first < len(words) - 1 and words[first] == "(":
        first += 1
    return words[first] in QUERY_STARTS


def _read(tokens: list[Token], words: list[str], own: list[int], is_outermost: bool) -> Block | None:
    own_words = [words[i] for i in own]
    order = tail = None
    for n, word in enumerate(own_words):
        before = own_words[n - 1] if n else ""
        if word == "ORDER BY" or (word, before) == ("BY", "ORDER"):
            order, tail = n, None
        elif word in _SET_OPERATORS:
            order = tail = None
        elif word in _TAIL_WORDS and tail is None and before not in _BEFORE_A_NAME and n + 1 < len(own):
            follower = own_words[n + 1]
            if follower.isdigit() or follower in ("(", "-", "FIRST", "NEXT", "ALL"):
                tail = n
    cut = (
        _read_top(tokens, own, own_words)
        if tail is None
        else _read_tail(tokens, own[tail:], own_words[tail:])
    )
    if order is None and cut is None:
        return None
    end = tokens[own[-1]].end + 1
    keys_end = end if tail is None else tokens[own[tail - 1]].end + 1
    return Block(tokens[own[0]].start, end, is_outermost, order is not None, keys_end, cut, _width(own_words))


def _read_tail(tokens: list[Token], own: list[int], words: list[str]) -> Cut:
    def number_after(*markers: str) -> int | None:
        at = next((n for n, word in enumerate(words) if word in markers), len(words))
        value, follower = [*words[at + 1 :], "", ""][:2]
        is_plain = value.isdigit() and follower in ("", ",", "LIMIT", "OFFSET", "FETCH", "ROW", "ROWS")
        return int(value) if is_plain and value.isascii() else None

    if "," in words:  # LIMIT offset, count
        offset, count = number_after("LIMIT"), number_after(",")
    else:
        offset = number_after("OFFSET") if "OFFSET" in words else 0
        count = number_after("LIMIT", "FIRST", "NEXT")
    template = "OFFSET 0 ROWS FETCH FIRST {} ROWS ONLY" if {"FETCH", "ROWS"} & set(words) else "LIMIT {}"
    return Cut(tokens[own[0]].start, tokens[own[-1]].end + 1, template, offset, count)


def _read_top(tokens: list[Token], own: list[int], words: list[str]) -> Cut | None:
    if "TOP" not in words or not _SET_OPERATORS.isdisjoint(words):
        return None
    at = words.index("TOP")
    value = [*words, ""][at + 1]
    if words[at - 1] not in ("SELECT", "DISTINCT") or not (value.isdigit() or value == "("):
        return None
    last = own[at + 1] if value.isdigit() else own[min(at + 2, len(own) - 1)]
    count = int(value) if value.isdigit() and value.isascii() else None
    return Cut(tokens[own[at]].start, tokens[last].end + 1, "TOP {}", 0, count)


def _width(words: list[str]) -> int | None:
    if "SELECT" not in words or words[0] == "(":
        return None
    width = 1
    for n in range(words.index("SELECT") + 1, len(words)):
        word, before = words[n], words[n - 1]
        if (word == "FROM" and before != "DISTINCT") or word in _SET_OPERATORS | _TAIL_WORDS | {"ORDER BY"}:
            break
        if word == "COLUMNS" or (word == "*" and before in ("SELECT", "DISTINCT", "ALL", ",", ".")):
            return None
        width += word == ","
    return width
