"""Refuse SQL that would crash or stall the parser, from its tokens alone.

Compiled sqlglot overflows the C stack on deep nesting. It also parses some constructs twice,
once to try a reading and once for real, so its time doubles with each that encloses another.
"""

from dataclasses import dataclass

from sqlglot.parser import Parser
from sqlglot.tokens import Token, TokenType

from sqlverdict.errors import QueryLimitError
from sqlverdict.limits import MAX_NESTING, MAX_OPERATORS_PER_EXPRESSION, MAX_PARSE_STEPS
from sqlverdict.sql.tokens import CLOSERS, OPENERS

_OPENS = OPENERS | {TokenType.CASE}
_PREFIXES = frozenset({TokenType.NOT, TokenType.DASH, TokenType.PLUS, TokenType.TILDE, TokenType.INTERVAL})
_OPERATORS = frozenset(
    TokenType[name]
    for name in (
        *("AND", "OR", "XOR", "PLUS", "DASH", "STAR", "SLASH", "MOD", "DPIPE", "AMP", "PIPE", "CARET"),
        *("EQ", "NEQ", "LT", "LTE", "GT", "GTE", "ARROW", "DARROW", "FARROW", "COLON_EQ", "DCOLON"),
    )
)
_COMPARISONS = frozenset(
    {TokenType.EQ, TokenType.NEQ, TokenType.LT, TokenType.LTE, TokenType.GT, TokenType.GTE}
)
_NEW_EXPRESSION = frozenset({TokenType.COMMA, TokenType.SELECT, TokenType.WHERE, TokenType.WHEN})
_JOIN_CONDITIONS = frozenset({TokenType.ON, TokenType.USING})
_AFTER_JOINS = frozenset({TokenType.SELECT, TokenType.WHERE, TokenType.GROUP_BY, TokenType.ORDER_BY})
_TYPES = frozenset(Parser.TYPE_TOKENS)


@dataclass(slots=True)
class _Level:
    """What is open inside one bracket or CASE."""

    doublings: int
    is_case: bool = False
    open_joins: int = 0
    operators: int = 0
    open_types: int = 0


def check_parse_cost(tokens: list[Token]) -> None:
    """Raise QueryLimitError if parsing these tokens could crash or take seconds."""
    levels = [level := _Level(doublings=0)]
    steps = prefixes = 0
    previous = TokenType.SEMICOLON
    for token in tokens:
        kind = token.token_type
        steps += 1 << (level.doublings + level.open_joins + level.open_types)
        prefixes = prefixes + 1 if kind in _PREFIXES else 0
        if kind in _OPENS:
            # DATE( and ARRAY[ are read as a type first, then as a call.
            doublings = level.doublings + level.open_joins + (previous in _TYPES and kind in OPENERS)
            levels.append(level := _Level(doublings, is_case=kind is TokenType.CASE))
        elif kind in CLOSERS or (kind is TokenType.END and level.is_case):
            if len(levels) > 1:
                levels.pop()
                level = levels[-1]
        elif kind in _OPERATORS:
            level.operators += kind not in _COMPARISONS or level.operators == 0
            if kind is TokenType.LT and previous in Parser.NESTED_TYPE_TOKENS:
                level.open_types += 1
            elif kind is TokenType.GT and level.open_types:
                level.open_types -= 1
        elif kind is TokenType.JOIN:
            level.open_joins += previous is not TokenType.CROSS
        elif kind in _JOIN_CONDITIONS:
            level.open_joins = max(level.open_joins - 1, 0)
        else:
            if kind in _NEW_EXPRESSION:
                level.operators = 0
            if kind in _AFTER_JOINS:
                level.open_joins = level.open_types = 0
        previous = kind

        if len(levels) + prefixes > MAX_NESTING + 1:
            raise QueryLimitError(f"it nests more than {MAX_NESTING} levels deep, which is the limit")
        if level.operators > MAX_OPERATORS_PER_EXPRESSION:
            raise QueryLimitError(
                f"one expression has more than {MAX_OPERATORS_PER_EXPRESSION:,} operators, which is the limit"
            )
        if steps > MAX_PARSE_STEPS:
            raise QueryLimitError(
                f"it passes the limit on parse cost ({MAX_PARSE_STEPS:,} steps): each JOIN without ON, "
                "and each nested call named like a type, doubles the cost"
            )
