"""What a sample shows of one column. A fact needs support: it must be unlikely to hold by chance."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

ROWS_FOR_A_HABIT = 3
"""Never NULL, or always written one way."""
ROWS_FOR_A_RULE = 5
"""Unique, contained in a parent, or within a range."""
_CHANCE = 0.05
_ROWS_FOR_UNIQUE_MEASURES = 1_000

WHOLE = re.compile(r"-?\d+")
NUMERAL = re.compile(r"-?\d+(\.\d+)?")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)?")
TIME = re.compile(r"\d\d:\d\d(:\d\d(\.\d+)?)?")
_TEXT_PATTERNS = (
    (WHOLE, "holds only whole numbers"),
    (NUMERAL, "holds only numbers"),
    (DATE, "holds only dates"),
    (TIMESTAMP, "holds only timestamps"),
    (TIME, "holds only times"),
)
_FLAGS: tuple[tuple[Any, Any], ...] = (
    (0, 1),
    *(
        (spell(no), spell(yes))
        for no, yes in (("0", "1"), ("n", "y"), ("f", "t"), ("no", "yes"), ("false", "true"))
        for spell in (str.lower, str.upper, str.title)
    ),
)


class Format(NamedTuple):
    """Something true of every value seen."""

    phrase: str
    holds: Callable[[Any], object]


def plain_value(cell: Any) -> Any:
    """Numbers, text and bytes only: the values that generated rows are made of."""
    if isinstance(cell, Decimal):
        return int(cell) if cell.is_finite() and cell == cell.to_integral_value() else float(cell)
    if isinstance(cell, datetime):
        return cell.replace(tzinfo=None).isoformat(" ")
    if isinstance(cell, date | time | UUID):
        return str(cell)
    return cell if isinstance(cell, int | float | str | bytes) else repr(cell)


def _folded(text: str) -> str:
    return text.strip().casefold()


class ColumnProfile:
    def __init__(self, cells: Sequence[Any], *, has_values: bool = True) -> None:
        """`has_values` is False where the cells only tell NULL from not NULL."""
        present = [cell for cell in cells if cell is not None]
        self.has_nulls = len(present) < len(cells)
        self.never_null = not self.has_nulls and len(cells) >= ROWS_FOR_A_HABIT
        self._present = present if has_values else []
        self.count = len(self._present)

    @cached_property
    def values(self) -> dict[Any, None]:
        """The distinct values, in the order first seen."""
        return dict.fromkeys(map(plain_value, self._present))

    @cached_property
    def numbers(self) -> list[int | float]:
        """The finite numbers among the values, sorted. Text that spells a number counts."""
        spelled = (
            (float(v) if "." in v else int(v))
            if type(v) is str and len(v) < 19 and NUMERAL.fullmatch(v)
            else v
            for v in self.values
        )
        return sorted(v for v in spelled if isinstance(v, int | float) and abs(v) < 1e300)

    @cached_property
    def texts(self) -> list[str]:
        return [value for value in self.values if type(value) is str]

    @cached_property
    def unique(self) -> bool:
        """Distinct names are a rule. Distinct numbers are one only if chance would have made two collide."""
        count = self.count
        if count < ROWS_FOR_A_RULE or len(self.values) < count:
            return False
        if count >= _ROWS_FOR_UNIQUE_MEASURES and not any(type(value) is float for value in self.values):
            return not any(TIMESTAMP.fullmatch(text) for text in self.texts[:1])
        if len(self.numbers) == count:
            if any(type(number) is float for number in self.numbers):
                return False
            room, chance = self.numbers[-1] - self.numbers[0] + 1, 1.0
            for taken in range(count):
                chance *= max(1 - taken / room, 1 / count)
            return chance < _CHANCE
        return len(self.texts) == count and not any(
            self.mostly(pattern) for pattern in (NUMERAL, DATE, TIMESTAMP, TIME)
        )

    @cached_property
    def flag(self) -> tuple[Any, Any] | None:
        """The two values of a yes-or-no column."""
        if len(self.values) != 2 or self.count < ROWS_FOR_A_RULE:
            return None
        return next((pair for pair in _FLAGS if all(value in self.values for value in pair)), None)

    def mostly(self, pattern: re.Pattern[str]) -> bool:
        texts = self.texts[:200]
        return 2 * len(self.texts) > len(self.values) and 2 * sum(
            map(bool, map(pattern.fullmatch, texts))
        ) > len(texts)

    def objection(self, value: Any) -> str | None:
        """The format that this value breaks, as the end of a sentence about the column."""
        if value in self.values:
            return None
        return next((rule.phrase for rule in self._formats if not rule.holds(value)), None)

    @cached_property
    def _formats(self) -> list[Format]:
        if self.count < ROWS_FOR_A_HABIT:
            return []
        if flag := self.flag:
            return [Format(f"holds only {flag[0]!r} and {flag[1]!r}", flag.__contains__)]
        candidates = self._number_formats() if not self.texts else self._text_formats()
        kept = [rule for rule in candidates if all(map(rule.holds, self.values))]
        spellings = {_folded(text) for text in self.texts}
        if self.texts and len(spellings) == len(self.texts):
            kept.append(
                Format("spells each value one way", lambda value: _folded(str(value)) not in spellings)
            )
        return kept

    def _number_formats(self) -> list[Format]:
        if self.count < ROWS_FOR_A_RULE or len(self.numbers) < len(self.values):
            return []
        return [
            Format(
                "holds only whole numbers", lambda value: not isinstance(value, float) or value.is_integer()
            ),
            Format("is never negative", lambda value: not isinstance(value, int | float) or value >= 0),
        ]

    def _text_formats(self) -> list[Format]:
        def on_text(phrase: str, holds: Callable[[str], object]) -> Format:
            return Format(phrase, lambda value: holds(str(value)))

        formats = [on_text(phrase, pattern.fullmatch) for pattern, phrase in _TEXT_PATTERNS]
        formats.append(on_text("is never blank", str.strip))
        formats.append(on_text("has no padding", lambda text: text == text.strip()))
        if self.count >= ROWS_FOR_A_RULE:
            formats.append(on_text("has no time of day", lambda text: text.endswith("00:00:00")))
            formats.append(
                on_text("is never negative", lambda text: NUMERAL.fullmatch(text) and text[0] != "-")
            )
        if all("@" in text for text in self.texts):
            formats.append(on_text("has no second @", lambda text: text.count("@") < 2))
        if self.mostly(TIMESTAMP):
            formats.append(on_text("has no fractions of a second", lambda text: "." not in text))
        if any(text.lower() != text.upper() for text in self.texts):
            formats.append(on_text("is in lower case", lambda text: text == text.lower()))
            formats.append(on_text("is in upper case", lambda text: text == text.upper()))
        return formats
