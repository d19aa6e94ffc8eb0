"""Hold the numbers that a response cites against the result. Where there is doubt, the judge decides."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import permutations, zip_longest
from typing import NamedTuple

from sqlverdict.metrics.rows import Rows

_DIGITS = r"\d{1,3}(?:[ \u00a0\u202f]\d{3})+(?![\d.,])|\d+(?:[.,]\d+)*"
_CITED = re.compile(
    rf"(?<![\w.,/:#])(?<!\w-)({_DIGITS})(?:\s?(thousand|million|billion|bn|[kmb])\b)?(?![\w/:]|[-.,]\w)", re.I
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ch|il|ust|ber)|e|y|t)?\b"
_LOOSE_BEFORE = re.compile(
    rf"(?:\b(?:about|around|roughly|nearly|almost|approx\w*|over|under|than|least|most|{_MONTH})|[~≈<>])\W*$",
    re.I,
)
_LOOSE_AFTER = re.compile(
    rf"\+|\s*(?:{_MONTH}|(?:second|minute|hour|day|week|month|year|mile|lakh|crore)s?\b|(?:[kmgt]b|k[mg])\b)",
    re.I,
)
_COUNTING = r"\b(?:there (?:are|were)|total(?: of| is|:)|found|ha(?:ve|s))\s+(?:\w+ )?\W*"
_OWNS_UP = re.compile(r"\b(?:first|top|at least|more|sample|show\w+|limit\w*|truncat\w+|partial)\b", re.I)
_MAX_VALUES_PAIRED = 24


class Citations(NamedTuple):
    supported: list[str]
    unsupported: list[str]


def check_citations(response: str, result: Rows, context: str) -> Citations:
    """A number of `context`, the question and the SQL, is no claim about the result."""
    if result.truncated and _calls_it_the_total(response, result.count):
        return Citations([], [str(result.count)])
    found = Citations([], [])
    if not (cited := list(_CITED.finditer(response))):
        return found
    known = sorted({abs(value) for value in _derivable(result) if math.isfinite(value)})
    given = set(_numbers_in(context))
    for match in cited:
        readings = list(_readings(match[1], _SCALES.get((match[2] or "").lower(), 1)))
        if any(_is_among(known, value, slack) for value, slack in readings):
            found.supported.append(match[0])
        elif readings and result.is_whole and not _is_in_doubt(match, readings[0][0], result, given):
            found.unsupported.append(match[0])
    return found


def _calls_it_the_total(response: str, count: int | None) -> bool:
    if count is None or _OWNS_UP.search(response):
        return False
    number = rf"(?:{count}|{count:,})(?![.,]?\d)"
    return bool(re.search(rf"{_COUNTING}{number}|\b{number}(?: \w+){{0,2}} in total", response, re.I))


def _is_in_doubt(match: re.Match[str], value: float, result: Rows, given: set[float]) -> bool:
    """A year, an estimate, another unit, a list's numbering or a count of some of the rows."""
    text = match.string
    return bool(
        value in given
        or re.fullmatch(r"(19|20)\d\d", match[0])
        or (value.is_integer() and 1 <= value <= len(result.rows))
        or _LOOSE_BEFORE.search(text[max(0, match.start() - 24) : match.start()])
        or _LOOSE_AFTER.match(text, match.end())
    )


def _readings(digits: str, scale: float) -> Iterator[tuple[float, float]]:
    """Each value that the digits may mean, with how far its last digit may have been rounded."""
    digits = re.sub(r"\s", "", digits)
    for group, point in (",.", ".,"):
        if re.fullmatch(
            rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{point}]\d+)?", digits
        ):
            whole, _, fraction = digits.replace(group, "").partition(point)
            yield float(f"{whole}.{fraction}") * scale, 0.5 * 10 ** -len(fraction) * scale


def _is_among(known: list[float], value: float, slack: float) -> bool:
    slack *= 1 + 1e-9
    at = bisect_left(known, value - slack)
    return at < len(known) and known[at] <= value + slack


def _derivable(result: Rows) -> Iterator[float]:
    """The cells, and what a careful reader would work out from them."""
    if result.count is not None:
        yield result.count
    every: list[float] = []
    for cells in zip_longest(*result.rows):
        numbers = [number for cell in cells for number in _numbers_in(cell)]
        every += numbers
        if len(cells) > 1:
            yield from (100 * count / len(cells) for count in Counter(map(str, cells)).values())
        if len(numbers) > 1 and (total := sum(numbers)):
            yield from (total, total / len(numbers), *(100 * number / total for number in numbers))
    for number in every:
        yield number
        if abs(number) <= 1:
            yield from (100 * number, 100 - 100 * number)
    if len(every) <= _MAX_VALUES_PAIRED:
        for one, other in permutations(every, 2):
            yield from (one + other, one - other)
            if other:
                yield from (one / other, 100 * one / other, 100 * (one - other) / other)


def _numbers_in(cell: object) -> Iterator[float]:
    if isinstance(cell, int | float | Decimal):
        with suppress(OverflowError):
            yield float(cell)
    elif cell is not None and not isinstance(cell, bytes):
        for digits in re.findall(r"\d+(?:[.,]\d+)*", str(cell)):
            yield from (value for value, _ in _readings(digits, 1))
