"""The values that one column may hold: those that fit its type, and those that also fit its data."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from sqlverdict.equivalence.search import lookalikes
from sqlverdict.equivalence.search.column_checks import ColumnChecks
from sqlverdict.equivalence.search.functions import as_moment, is_moment, moment_text
from sqlverdict.facts.declared import NotNull
from sqlverdict.facts.observed import DATE, NUMERAL, TIME, TIMESTAMP, WHOLE, ColumnProfile
from sqlverdict.schema import Column, Kind, Table

_INTEGER_BITS = {"tiny": 7, "int1": 7, "small": 15, "int2": 15, "big": 63, "huge": 63, "int8": 63, "long": 63}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_INTERVAL = re.compile(r"\d{1,6} (second|minute|hour|day|week|month|year)s?")
_OTHER_TYPES = {
    "inet": "192.0.2.{}",
    "cidr": "192.0.2.{}/32",
    "xml": "<v{}/>",
    "tsvector": "w{}",
    "point": "({},1)",
}
_TEXT_KINDS = (
    (WHOLE, Kind.INTEGER),
    (NUMERAL, Kind.FLOAT),
    (DATE, Kind.DATE),
    (TIMESTAMP, Kind.TIMESTAMP),
    (TIME, Kind.TIME),
)
_ATTEMPTS_TO_DIFFER = 40
_SMALL = 20


@dataclass(eq=False)
class Domain:
    """A value is a number, text or bytes. Dates, JSON and the like are their text."""

    table: Table
    column: Column
    dialect: str
    profile: ColumnProfile | None
    exempt: frozenset[Any]
    """Literals that are plausible whatever the data says."""
    usage: Kind | None = None
    """What the queries treat a text column as."""
    checks: ColumnChecks | None = None
    parent: Domain | None = None
    """The column that a foreign key points it to."""
    usual: list[Any] = field(default_factory=list)
    unusual: list[Any] = field(default_factory=list)
    """The pool of values worth trying, split by whether an observed format objects."""
    _fresh: list[Any] = field(default_factory=list)
    _fitted: dict[Any, Any] = field(default_factory=dict)
    _skipped: int = 0
    _distinct: int = 0
    """How many ordinary values there are, once they have run out."""

    @cached_property
    def allows_null(self) -> bool:
        return self.column.nullable and self.column.name not in self.table.primary_key

    @cached_property
    def null_need(self) -> str | None:
        """The observed fact that a NULL here would break."""
        is_never_null = self.allows_null and self.profile is not None and self.profile.never_null
        return str(NotNull(self.table, self.column.name)) if is_never_null else None

    @cached_property
    def storage(self) -> Kind:
        """The declared kind, unless SQLite's column holds something else."""
        kind, profile = self.column.kind, self.profile
        if self.dialect != "sqlite" or kind is Kind.TEXT:
            return kind
        if profile and profile.values:
            if 2 * len(profile.texts) > len(profile.values):
                return next((k for pattern, k in _TEXT_KINDS[2:] if profile.mostly(pattern)), Kind.TEXT)
            if profile.numbers and not kind.is_number:
                return Kind.DECIMAL
        if kind is Kind.OTHER:
            return self.usage if self.usage and self.usage.is_number else Kind.TEXT
        return kind

    @cached_property
    def look(self) -> Kind:
        """What the values read as. Text may spell numbers or dates."""
        if self.storage is not Kind.TEXT:
            return self.storage
        if self.profile and self.profile.texts:
            return next((kind for pattern, kind in _TEXT_KINDS if self.profile.mostly(pattern)), Kind.TEXT)
        return self.usage or Kind.TEXT

    def objection(self, value: Any) -> str | None:
        """The observed fact that this value breaks."""
        if value is None:
            return self.null_need
        phrase = self.profile and value not in self.exempt and self.profile.objection(value)
        return f"{self.table.name}.{self.column.name} {phrase}" if phrase else None

    def offer(self, value: Any) -> Any:
        """Add a value to the pool if it can be made to fit. Returns it as it fits, or None."""
        fitted = self.fit(value)
        if fitted is not None:
            pool = self.unusual if self.objection(fitted) else self.usual
            if fitted not in pool:
                pool.append(fitted)
        return fitted

    def fit(self, value: Any) -> Any:
        """The value as this column would hold it, or None if it cannot."""
        if value not in self._fitted:
            try:
                fitted = None if value is None else self._fit(value)
            except (ValueError, TypeError, OverflowError):
                fitted = None
            if (
                fitted is not None
                and self.parent is not None
                and not self.parent.holds_the_same(fitted, self)
            ):
                fitted = None
            if fitted is not None and self.checks and self.checks.forbid(fitted):
                fitted = None
            self._fitted[value] = fitted
        return self._fitted[value]

    def holds_the_same(self, value: Any, child: Domain) -> bool:
        """Can this column hold a value that equals the child's? '07' is not 7 to every engine."""
        own = self.fit(value)
        return own is not None and (
            own == value or (str(own) == str(value) and child.storage is not self.storage)
        )

    def fresh(self, n: int) -> Any:
        """The nth ordinary value, distinct as far as the type allows. None if the type has none we know."""
        while len(self._fresh) <= n:
            self._fresh.append(self._next_fresh())
        return self._fresh[n]

    def _next_fresh(self) -> Any:
        n, profile = len(self._fresh), self.profile
        if self.parent is not None and (inherited := self.fit(self.parent.fresh(n))) is not None:
            return inherited
        if choices := self.column.enum or (profile and profile.flag):
            allowed = [value for value in map(self.fit, choices) if value is not None]
            return allowed[n % len(allowed)] if allowed else None
        if self._distinct:
            return self._fresh[n % self._distinct]
        fallback = None
        for attempt in range(_ATTEMPTS_TO_DIFFER):
            for value in self._fitting(self._invent(n + self._skipped + attempt)):
                if value not in self._fresh[-200:]:
                    is_copied = profile is not None and value in profile.values and not self._is_counter
                    if not is_copied and not self.objection(value):
                        self._skipped += attempt
                        return value
                    fallback = value if fallback is None else fallback
        if fallback is None and n:
            self._distinct = n
        return self._fresh[0] if self._distinct else fallback

    def _fitting(self, invented: Any) -> Iterator[Any]:
        if (value := self.fit(invented)) is not None:
            yield value
        elif self.checks and invented is not None:
            yield from (
                value for value in map(self.fit, self.checks.values_like(invented)) if value is not None
            )

    @cached_property
    def _is_counter(self) -> bool:
        """Keys that count from 1, and other small whole numbers, give nothing away."""
        numbers = self.profile.numbers if self.profile else []
        if self.look is Kind.BOOLEAN or (
            numbers and numbers[-1] < _SMALL and all(type(n) is int for n in numbers)
        ):
            return True
        is_key = any(self.column.name in key for key in self.table.keys) or (
            self.profile and self.profile.unique
        )
        return bool(is_key) and self.look.is_number and (not numbers or 0 <= numbers[0] <= 1)

    def _invent(self, n: int) -> Any:
        profile, look = self.profile, self.look
        example = profile.texts[0] if profile and profile.texts else None
        if look.is_number:
            numbers = profile.numbers if profile else []
            if self._is_counter and (not numbers or numbers[-1] >= _SMALL or numbers[0] == 1):
                return n + 1
            if self._is_counter:
                return numbers[0] + n
            is_whole = look is Kind.INTEGER or bool(numbers and all(x == int(x) for x in numbers))
            number = lookalikes.number_like(numbers, n, whole=is_whole)
            return number if self._fit_number(number) is not None else n + 1 if is_whole else (n + 1) / 100
        if look in (Kind.DATE, Kind.TIMESTAMP, Kind.TIME):
            return self._invent_moment(example, n)
        if look is Kind.TEXT:
            text = lookalikes.text_like(example, n)
            if self._size and len(text) > self._size[0]:
                short = lookalikes.word(n).title()
                return (
                    short
                    if len(short) <= self._size[0]
                    else lookalikes.code(n, min(self._size[0], 3)).upper()
                )
            return text
        type_name = self.column.type.lower()
        return {
            Kind.BOOLEAN: n % 2 == 0,
            Kind.INTERVAL: f"{lookalikes.step(n)} days",
            Kind.BINARY: lookalikes.word(n).encode(),
            Kind.UUID: f"00000000-0000-4000-8000-{n + 1:012}",
            Kind.JSON: json.dumps({"n": n + 1}),
            Kind.LIST: tuple(str(item) for item in range(n + 1, n + 1 + (n + 1) % 3)),
        }.get(
            look,
            "{}"
            if type_name.startswith(("struct", "map"))
            else _OTHER_TYPES.get(type_name, "").format(n + 1) or None,
        )

    def _invent_moment(self, example: str | None, n: int) -> str:
        year = int(example[:4]) if example and is_moment(example) and 1 < int(example[:4]) < 9900 else 2020
        # Some share a month or a year, and some do not.
        moment = datetime(year, 3, 14) + timedelta(days=(0, 9, 400, 53, -380, 1)[n % 6] + 17 * (n // 6))
        has_time = not (example and example.endswith("00:00:00"))
        text = moment_text(moment + timedelta(minutes=(lookalikes.step(n) * 67) % 1440 * has_time))
        return text[:10] if self.look is Kind.DATE else text[11:] if self.look is Kind.TIME else text

    @cached_property
    def _size(self) -> tuple[int, ...]:
        found = re.search(r"\((\d+)(?:\s*,\s*(\d+))?\)", self.column.type)
        return tuple(int(number) for number in found.groups() if number) if found else ()

    def _fit(self, value: Any) -> Any:
        kind, is_text = self.storage, isinstance(value, str)
        if self.column.enum:
            return value if value in self.column.enum else None
        if isinstance(value, bytes | tuple):
            return value if kind is (Kind.BINARY if isinstance(value, bytes) else Kind.LIST) else None
        if kind.is_number:
            return self._fit_number(value if not is_text else float(value) if "." in value else int(value))
        if kind is Kind.BOOLEAN:
            truth = {"true": 1, "t": 1, "false": 0, "f": 0, "1": 1, "0": 0}.get(str(value).lower())
            if self.dialect == "sqlite":
                return value if is_text and value.isalpha() else truth
            return None if truth is None else bool(truth)
        text = str(int(value) if isinstance(value, bool) or (not is_text and value == int(value)) else value)
        if self.look in (Kind.DATE, Kind.TIMESTAMP) and is_moment(text):
            return self._fit_moment(text)
        if "\0" in text or not text.isprintable():
            return None
        match kind:
            case Kind.TEXT:
                return (
                    text if self.dialect == "sqlite" or not self._size or len(text) <= self._size[0] else None
                )
            case Kind.DATE | Kind.TIMESTAMP:
                # SQLite keeps dates that are written some other way.
                return (
                    text if self.dialect == "sqlite" and re.fullmatch(r"\d+[/.]\d+[/.]\d+.*", text) else None
                )
            case Kind.TIME:
                return text if TIME.fullmatch(text) and is_moment(f"2020-01-01 {text}") else None
            case Kind.JSON:
                return text if isinstance(json.loads(text), dict | list) else None
            case Kind.LIST:
                return (
                    (text,)
                    if "char" in self.column.type.lower() or "text" in self.column.type.lower()
                    else None
                )
            case Kind.UUID | Kind.INTERVAL:
                return text if (_UUID if kind is Kind.UUID else _INTERVAL).fullmatch(text) else None
        return text if kind is Kind.OTHER and text in map(self._invent, range(len(self._fresh) + 2)) else None

    def _fit_moment(self, text: str) -> str:
        if self.look is Kind.DATE and (self.storage is Kind.DATE or self.profile):
            return as_moment(text).date().isoformat()
        is_loose = self.dialect == "sqlite" or self.storage is Kind.TEXT
        example = self.profile.texts[0] if is_loose and self.profile and self.profile.texts else ""
        if is_loose and not example and (len(text) > 10 or self.storage is Kind.TEXT):
            return text
        plain = moment_text(as_moment(text))
        return (
            plain.replace(" ", example[10]) + re.sub(r"\d", "0", example[19:]) if len(example) > 10 else plain
        )

    def _fit_number(self, number: int | float) -> int | float | None:
        kind, type_name = self.storage, self.column.type.lower()
        if not math.isfinite(number) or abs(number) >= 2**62:
            return None
        if kind is Kind.FLOAT:
            return float(number)
        if kind is Kind.DECIMAL and self._size and (self.dialect != "sqlite" or len(self._size) > 1):
            precision, scale = (*self._size, 0)[:2]
            number = round(number, scale)
            if abs(number) >= 10 ** (precision - scale) and self.dialect != "sqlite":
                return None
        elif kind is Kind.DECIMAL:
            number = round(number, 3 if self.dialect == "duckdb" else 0 if self.dialect == "snowflake" else 9)
        if number != int(number):
            return None if kind is Kind.INTEGER else number
        if kind is Kind.INTEGER and self.dialect != "sqlite":
            bits = next((bits for name, bits in _INTEGER_BITS.items() if name in type_name), 31)
            is_unsigned = type_name.startswith("u") or "unsigned" in type_name
            return int(number) if (0 if is_unsigned else -(2**bits)) <= number < 2**bits else None
        return int(number)
