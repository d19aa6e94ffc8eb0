"""Does a query's answer depend on the clock or on chance? If on the clock, stop the clock."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from sqlglot.tokens import Token, TokenType

from sqlverdict.sql.tokens import Edit

_RANDOM_CALLS = frozenset(
    """RANDOM RAND RANDOMBLOB RANDOM_NORMAL UUID UUIDV4 UUIDV7 GEN_RANDOM_UUID UUID_GENERATE_V4 UUID_STRING
    GENERATE_UUID NEWID ARRAY_SHUFFLE ARRAY_SAMPLE RESERVOIR_QUANTILE TIMEOFDAY""".split()
)
_CLOCK_WORDS = {
    "CURRENT_TIMESTAMP": "instant",
    "CURRENT_DATE": "date",
    "CURRENT_TIME": "time",
    "CURRENT_DATETIME": "timestamp",
    "LOCALTIMESTAMP": "timestamp",
    "LOCALTIME": "time",
    "SYSDATE": "timestamp",
}
_CLOCK_CALLS = {
    **dict.fromkeys(("NOW", "GET_CURRENT_TIMESTAMP", "TRANSACTION_TIMESTAMP"), "instant"),
    **dict.fromkeys(("STATEMENT_TIMESTAMP", "CLOCK_TIMESTAMP"), "instant"),
    **dict.fromkeys(("GETDATE", "GETUTCDATE", "SYSDATETIME", "CURRENT_LOCALTIMESTAMP"), "timestamp"),
    **dict.fromkeys(("TODAY", "CURDATE"), "date"),
    **dict.fromkeys(("CURTIME", "GET_CURRENT_TIME", "CURRENT_LOCALTIME"), "time"),
}
# SQLite's date functions read the clock when their time argument is left out.
_SQLITE_DEFAULTS_TO_NOW = {"DATE": 0, "TIME": 0, "DATETIME": 0, "JULIANDAY": 0, "UNIXEPOCH": 0, "STRFTIME": 1}
_POSTGRES_DAY_WORDS = frozenset({"today", "tomorrow", "yesterday"})
_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M:%S"}
_TYPES = {"date": "DATE", "time": "TIME", "timestamp": "TIMESTAMP", "instant": "TIMESTAMPTZ"}


@dataclass(frozen=True, slots=True)
class ClockRead:
    start: int
    end: int
    unit: str
    template: str = "{}"
    """What replaces the span, around the literal."""

    def stopped_at(self, instant: datetime, dialect: str) -> Edit:
        literal = f"'{instant.strftime(_FORMATS.get(self.unit, '%Y-%m-%d %H:%M:%S'))}'"
        if dialect != "sqlite" and self.unit in _TYPES:
            literal = f"CAST({literal} AS {_TYPES[self.unit]})"
        return self.start, self.end, self.template.format(literal)


@dataclass(frozen=True, slots=True)
class Volatility:
    is_random: bool = False
    """Also true for a read of the clock that cannot be stopped."""
    clock_reads: tuple[ClockRead, ...] = ()

    def __bool__(self) -> bool:
        return self.is_random or bool(self.clock_reads)


def find_volatility(tokens: list[Token], words: list[str], dialect: str) -> Volatility:
    is_random, reads = False, []
    padded = [*words, "", ""]
    for i, (token, word) in enumerate(zip(tokens, words, strict=True)):
        if not word:
            text = token.text.strip().lower() if len(token.text) < 12 else ""
            is_text = token.token_type is TokenType.STRING
            if text == "now" and (dialect == "sqlite" or (is_text and dialect == "postgres")):
                if dialect != "sqlite" or _is_argument_of_date_function(words, i):
                    reads.append(ClockRead(token.start, token.end + 1, "text"))
            elif text in _POSTGRES_DAY_WORDS and is_text and dialect == "postgres":
                is_random |= padded[i + 1] == "::" or padded[i - 1] in (
                    "DATE",
                    "TIMESTAMP",
                    "<",
                    ">",
                    "<=",
                    ">=",
                )
            continue
        is_call = padded[i + 1] == "("
        if padded[i - 1] in (".", "AS") and not is_call:
            continue
        if (
            (is_call and word in _RANDOM_CALLS)
            or word in ("TABLESAMPLE", "USING SAMPLE")
            or (word, padded[i - 1]) == ("SAMPLE", "USING")
        ):
            is_random = True
        elif unit := _CLOCK_WORDS.get(word) or (is_call and _CLOCK_CALLS.get(word)):
            last = _arguments(words, i + 1)[1] if is_call else i
            reads.append(ClockRead(token.start, tokens[last].end + 1, unit))
        elif is_call and (word in _SQLITE_DEFAULTS_TO_NOW or word == "AGE"):
            count, last = _arguments(words, i + 1)
            if word == "AGE" and count == 1:
                opened = tokens[i + 1].end + 1
                reads.append(ClockRead(opened, opened, "date", "{}, "))
            elif dialect == "sqlite" and count == _SQLITE_DEFAULTS_TO_NOW.get(word):
                closing = tokens[last].start
                reads.append(ClockRead(closing, closing, "text", ", {}" if count else "{}"))
    return Volatility(is_random, tuple(reads))


def _arguments(words: list[str], opening: int) -> tuple[int, int]:
    """The number of arguments of a call, and the index of its closing bracket."""
    depth = commas = 0
    for i in range(opening, len(words)):
        depth += (words[i] == "(") - (words[i] == ")")
        commas += depth == 1 and words[i] == ","
        if depth == 0:
            return (commas + 1 if i > opening + 1 else 0), i
    return 0, len(words) - 1


def _is_argument_of_date_function(words: list[str], index: int) -> bool:
    depth = 0
    for i in range(index - 1, 0, -1):
        depth += (words[i] == ")") - (words[i] == "(")
        if depth < 0:
            if words[i - 1] in _SQLITE_DEFAULTS_TO_NOW or words[i - 1] == "TIMEDIFF":
                return True
            depth = 0
    return False
