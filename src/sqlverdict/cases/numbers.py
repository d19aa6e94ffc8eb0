"""Numbers that people give: read exactly as typed, and checked."""

import re
from decimal import Decimal

from sqlverdict.errors import InputError
from sqlverdict.limits import MAX_NUMBER_CHARACTERS

_SIGN = r"[-+]?[$€£¥]?"
_PLAIN = re.compile(rf"{_SIGN}(\d+\.?\d*|\.\d+)([eE][-+]?\d{{1,3}})?", re.ASCII)
_GROUPED = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}(,\d{{3}})+(\.\d+)?", re.ASCII)
_ONE_COMMA = re.compile(rf"{_SIGN}[1-9]\d{{0,2}},\d{{3}}", re.ASCII)


def parse_number(typed: object) -> Decimal:
    """`1000`, `42,350.00`, `$5` or `1e6`. A form that two readers could take differently is refused."""
    text = str(typed).strip().replace("\u2212", "-")
    if len(text) > MAX_NUMBER_CHARACTERS:
        raise InputError(f"{text[:20]!r}... is longer than a number's {MAX_NUMBER_CHARACTERS:,} characters")
    if _ONE_COMMA.fullmatch(text):
        readings = text.replace(",", ""), text.replace(",", ".")
        raise InputError(f"{text!r} could be {readings[0]} or {readings[1]}. Write one of those")
    if _PLAIN.fullmatch(text) or _GROUPED.fullmatch(text):
        return Decimal(re.sub(r"[,$€£¥]", "", text))
    if text.endswith("%") and _PLAIN.fullmatch(digits := text[:-1].strip()):
        share = parse_number(digits) / 100
        raise InputError(f"{text!r} could be {digits} or {share}. Write the one that the query returns")
    raise InputError(f"{text[:60]!r} is not a number. Write it as 42350.5 or 42,350.50")


def checked_threshold(name: str, value: object) -> float:
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value!r}")
    return value
