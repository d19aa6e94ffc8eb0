"""The tables and columns that generated databases have, with the facts that they must or should obey."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from sqlverdict.equivalence.search.column_checks import ColumnChecks
from sqlverdict.equivalence.search.compound import has_values
from sqlverdict.equivalence.search.domain import Domain
from sqlverdict.equivalence.search.guide import columns_in, constraint_pattern
from sqlverdict.facts.declared import References, Unique
from sqlverdict.facts.profile import Profile
from sqlverdict.schema import ForeignKey, Kind, Schema, Table

Record = list[Any]
"""One row, with a place for every column of its table. Those outside the layout stay None."""
Database = list[list[Record]]
"""The rows of each table, in the layout's order."""


def folded(value: Any) -> Any:
    """Values of a key are kept apart in this form, so that they differ under every collation."""
    return value.rstrip().casefold() if type(value) is str else value


@dataclass(frozen=True, slots=True)
class Key:
    columns: tuple[int, ...]
    need: str | None = None
    """Set if the key was only observed: the assumption that a repeat would break."""

    def of(self, record: Record) -> Any:
        """None if the key has a NULL, and so cannot repeat."""
        if len(self.columns) == 1:
            return folded(record[self.columns[0]])
        values = [folded(record[column]) for column in self.columns]
        return None if None in values else tuple(values)


@dataclass(frozen=True, slots=True)
class Link:
    """A foreign key, declared or observed."""

    columns: tuple[int, ...]
    parent: TableLayout
    parent_columns: tuple[int, ...]
    need: str | None = None

    def wanted(self, record: Record) -> tuple[Any, ...] | None:
        """The parent's key that this row needs, or None if it needs none."""
        if len(self.columns) == 1:
            value = record[self.columns[0]]
            return None if value is None else (self.parent.domains[self.parent_columns[0]].fit(value),)
        values = [record[column] for column in self.columns]
        if None in values:
            return None
        pairs = zip(self.parent_columns, values, strict=True)
        return tuple([self.parent.domains[column].fit(value) for column, value in pairs])

    def offered(self, database: Database) -> set[tuple[Any, ...]]:
        return {tuple([row[column] for column in self.parent_columns]) for row in database[self.parent.index]}


@dataclass(eq=False, slots=True)
class TableLayout:
    table: Table
    index: int
    is_read: bool
    """False for a parent that is only there for a foreign key."""
    used: list[int] = field(default_factory=list)
    """The columns in the layout, generated ones included."""
    domains: dict[int, Domain] = field(default_factory=dict)
    """For each column that is given values."""
    required: list[int] = field(default_factory=list)
    keys: list[Key] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    summed: set[int] = field(default_factory=set)
    """The columns whose total is held against a threshold."""
    checks: list[int] = field(default_factory=list)
    unique_indexes: list[int] = field(default_factory=list)
    """Which of the table's CHECKs and unique indexes read only columns in the layout."""
    empty_need: str | None = None


class Domains:
    """One domain for each column, shared by the search and the completion of its witness."""

    def __init__(
        self, schema: Schema, profile: Profile | None, exempt: frozenset[Any], words: set[str]
    ) -> None:
        """`words` are those of the queries, and choose the fields of JSON that matter."""
        self.schema, self.profile, self._exempt, self._words = schema, profile, exempt, words
        self.usage: dict[tuple[Table, int], Kind] = {}
        self.observed_keys: dict[Table, list[ForeignKey]] = {}
        self._known: dict[tuple[Table, int], Domain] = {}
        self._open: set[Domain] = set()

    def of(self, table: Table, position: int) -> Domain:
        if (table, position) not in self._known:
            column = table.columns[position]
            sample = self.profile.column(table, column.name) if self.profile else None
            usage = self.usage.get((table, position))
            checks = (
                ColumnChecks(constraint_pattern(table, self.schema.dialect), position)
                if table.checks
                else None
            )
            domain = Domain(table, column, self.schema.dialect, sample, self._exempt, usage, checks)
            if self.profile and column.kind is Kind.JSON and column.name.lower() in self._words:
                domain.fields = self.profile.documents(table, column).fields(self._words)
            self._known[table, position] = domain
            self._open.add(domain)
            for key, parent in self.foreign_keys(table):
                if column.name in key.columns and domain.parent is None:
                    name = key.parent_columns[key.columns.index(column.name)]
                    inherited = self.of(parent, positions(parent, (name,))[0])
                    domain.parent = None if inherited in self._open else inherited  # keys may form a cycle
            self._open.discard(domain)
        return self._known[table, position]

    def foreign_keys(self, table: Table) -> Iterator[tuple[ForeignKey, Table]]:
        for key in (*table.foreign_keys, *self.observed_keys.get(table, ())):
            parent = self.schema.parent(key)
            if parent is not None and parent.view is None:
                yield key, parent

    def is_required(self, table: Table, position: int) -> bool:
        column = table.columns[position]
        if not column.nullable or column.name in table.primary_key:
            return has_values(column, self.schema.dialect)
        return self.profile is not None and self.of(table, position).null_need is not None


class Layout:
    def __init__(self, domains: Domains, read: dict[Table, set[int]], *, is_whole: bool) -> None:
        """`read` gives the columns that the queries read.

        A whole layout adds all that a script needs: every required column, and every parent table.
        """
        self.domains, self._is_whole = domains, is_whole
        self._used = {table: set(columns) for table, columns in read.items()}
        self._grow()
        self.tables = [
            TableLayout(table, n, table in read, sorted(columns))
            for n, (table, columns) in enumerate(self._used.items())
        ]
        self._by_table = {layout.table: layout for layout in self.tables}
        for layout in self.tables:
            stored = (p for p in layout.used if layout.table.columns[p].generated is None)
            layout.domains = {position: domains.of(layout.table, position) for position in stored}
            layout.required = [p for p, domain in layout.domains.items() if not domain.allows_null]
            conditions = [
                set(layout.used).issuperset(read) for read in self._read_by_conditions(layout.table)
            ]
            checks = len(layout.table.checks)
            layout.checks = [n for n, is_inside in enumerate(conditions[:checks]) if is_inside]
            layout.unique_indexes = [n for n, is_inside in enumerate(conditions[checks:]) if is_inside]
        for layout in self.tables:
            self._add_links(layout)
        for layout in self.tables:
            self._add_observed(layout)

    def __getitem__(self, table: Table) -> TableLayout:
        return self._by_table[table]

    def __contains__(self, table: Table) -> bool:
        return table in self._by_table

    def empty(self) -> Database:
        return [[] for _ in self.tables]

    def obeys_declared(self, database: Database) -> bool:
        """Keys and NOT NULL. CHECKs are for the engine to judge."""
        return None not in self._broken(database, observed=False)

    def needs(self, database: Database) -> list[str]:
        """The observed facts that these rows break."""
        return [need for need in dict.fromkeys(self._broken(database, observed=True)) if need]

    def _broken(self, database: Database, *, observed: bool) -> Iterator[str | None]:
        for layout, rows in zip(self.tables, database, strict=True):
            if not rows:
                yield from [layout.empty_need] if observed and layout.empty_need else []
                continue
            for position, domain in layout.domains.items():
                if observed:
                    yield from filter(None, (domain.objection(row[position]) for row in rows))
                elif not domain.allows_null and any(row[position] is None for row in rows):
                    yield None
            for key in layout.keys:
                if (key.need is not None) is observed:
                    values = [value for value in map(key.of, rows) if value is not None]
                    yield from [key.need] if len(set(values)) < len(values) else []
            for link in layout.links:
                if (link.need is not None) is observed:
                    yield from (
                        [link.need] if set(map(link.wanted, rows)) - {None} - link.offered(database) else []
                    )

    def _grow(self) -> None:
        size = -1
        while size != (size := sum(len(columns) + 1 for columns in self._used.values())):
            for table, used in list(self._used.items()):
                self._grow_table(table, used)

    def _grow_table(self, table: Table, used: set[int]) -> None:
        dialect = self.domains.schema.dialect
        used.update(positions(table, table.primary_key) or ([] if used else [0]))
        if self._is_whole:
            used.update(p for p in range(len(table.columns)) if self.domains.is_required(table, p))
        for names in table.unique:
            if used.intersection(columns := positions(table, names)):
                used.update(columns)
        for read in self._read_by_conditions(table):
            if self._is_whole or used.intersection(read):
                used.update(read)
        for position in list(used):
            if sql := table.columns[position].generated:
                used.update(columns_in(sql, table, dialect))
        for key, parent in self.domains.foreign_keys(table):
            columns = positions(table, key.columns)
            is_required = parent in self._used and all(self.domains.is_required(table, p) for p in columns)
            if is_required or used.intersection(columns):
                used.update(columns)
                if parent in self._used or self._is_whole or _is_constrained(parent, key.parent_columns):
                    self._used.setdefault(parent, set()).update(positions(parent, key.parent_columns))

    def _read_by_conditions(self, table: Table) -> list[tuple[int, ...]]:
        """The columns of each CHECK, then of each unique index."""
        indexes = (", ".join((*index.expressions, index.where or "1")) for index in table.unique_indexes)
        return [columns_in(sql, table, self.domains.schema.dialect) for sql in (*table.checks, *indexes)]

    def _add_links(self, layout: TableLayout) -> None:
        table = layout.table
        for key in table.keys:
            _add_key(layout, positions(table, key))
        for foreign, parent in self.domains.foreign_keys(table):
            columns, parent_columns = (
                positions(table, foreign.columns),
                positions(parent, foreign.parent_columns),
            )
            if parent in self and _has_all(layout, columns) and _has_all(self[parent], parent_columns):
                need = None if foreign in table.foreign_keys else str(References(table, foreign))
                layout.links.append(Link(columns, self[parent], parent_columns, need))
                if need is None:  # SQL allows a foreign key to point only at unique columns
                    _add_key(self[parent], parent_columns)

    def _add_observed(self, layout: TableLayout) -> None:
        profile = self.domains.profile.table(layout.table) if self.domains.profile else None
        if profile is None:
            return
        if layout.is_read and profile.rows:
            layout.empty_need = f"{layout.table.name} is not empty"
        if profile.is_list_of_pairs:
            names = tuple(column.name for column in layout.table.columns)
            _add_key(layout, positions(layout.table, names), str(Unique(layout.table, names)))
        for position, domain in layout.domains.items():
            if domain.profile and domain.profile.unique:
                _add_key(layout, (position,), str(Unique(layout.table, (domain.column.name,))))


def positions(table: Table, names: Iterable[str]) -> tuple[int, ...]:
    return tuple(position for position in map(table.position, names) if position is not None)


def _has_all(layout: TableLayout, columns: tuple[int, ...]) -> bool:
    return bool(columns) and all(column in layout.domains for column in columns)


def _add_key(layout: TableLayout, columns: tuple[int, ...], need: str | None = None) -> None:
    if _has_all(layout, columns) and not any(set(key.columns) <= set(columns) for key in layout.keys):
        layout.keys.append(Key(columns, need))


def _is_constrained(parent: Table, columns: tuple[str, ...]) -> bool:
    """A parent that the queries do not read still matters if its own constraints limit the key's values."""
    return bool(parent.checks) or any(set(key.columns) & set(columns) for key in parent.foreign_keys)
