"""The values worth trying in one column, and which of them its constraints and its data allow."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sqlverdict.equivalence.search.column_checks import ColumnChecks
from sqlverdict.equivalence.search.column_type import ColumnType
from sqlverdict.equivalence.search.compound import has_values
from sqlverdict.equivalence.search.documents import Fields, completed, objection_to
from sqlverdict.equivalence.search.ordinary import OrdinaryValues
from sqlverdict.facts.declared import NotNull
from sqlverdict.facts.observed import ColumnProfile
from sqlverdict.schema import Column, Kind, Table

_ATTEMPTS_TO_DIFFER = 40


@dataclass(eq=False)
class Domain:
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
    fields: Fields = field(default_factory=dict)
    """Of a JSON column: those that the queries name."""
    usual: list[Any] = field(default_factory=list)
    unusual: list[Any] = field(default_factory=list)
    """The pool of values worth trying, split by whether an observed format objects."""
    _fresh: list[Any] = field(default_factory=list)
    _fitted: dict[Any, Any] = field(default_factory=dict)
    _objections: dict[tuple[type, Any], str | None] = field(default_factory=dict)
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
        is_fillable = is_never_null and has_values(self.column, self.dialect)
        return str(NotNull(self.table, self.column.name)) if is_fillable else None

    @cached_property
    def type(self) -> ColumnType:
        return ColumnType(self.column, self.dialect, self.profile, self.usage)

    @cached_property
    def _ordinary(self) -> OrdinaryValues:
        return OrdinaryValues(self.table, self.type)

    def objection(self, value: Any) -> str | None:
        """The observed fact that this value breaks."""
        if value is None:
            return self.null_need
        if self.profile is None:
            return None
        if (key := (type(value), value)) not in self._objections:
            phrase = value not in self.exempt and self.profile.objection(value)
            name = f"{self.table.name}.{self.column.name}"
            if self.fields and (of_a_field := objection_to(value, self.fields)):
                self._objections[key] = f"{name}.{of_a_field}"
            else:
                self._objections[key] = f"{name} {phrase}" if phrase else None
        return self._objections[key]

    def offer(self, value: Any) -> Any:
        """Add a value to the pool if it can be made to fit. Returns it as it fits, or None."""
        fitted = self.fit(value)
        if fitted is not None:
            pool = self.unusual if self.objection(fitted) else self.usual
            if fitted not in pool:
                pool.append(fitted)
                if self.fields and pool is self.unusual:
                    self.offer(completed(fitted, self.fields))
        return fitted

    def fit(self, value: Any) -> Any:
        """The value as this column would hold it, or None if it cannot."""
        if value not in self._fitted:
            try:
                fitted = None if value is None else self.type.fit(value)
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
            own == value or (str(own) == str(value) and child.type.storage is not self.type.storage)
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
        if self.fields and (document := self.fit(completed(self._ordinary.nth(n), self.fields, n))):
            return document
        if self._distinct:
            return self._fresh[n % self._distinct]
        fallback = None
        for attempt in range(_ATTEMPTS_TO_DIFFER):
            for value in self._fitting(self._ordinary.nth(n + self._skipped + attempt)):
                if value not in self._fresh[-200:]:
                    is_copied = (
                        profile is not None and value in profile.values and not self._ordinary.is_counter
                    )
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
