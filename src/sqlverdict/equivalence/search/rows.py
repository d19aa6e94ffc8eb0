"""Add rows to a database by plan, keeping its keys."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from random import Random
from typing import Any

from sqlverdict.equivalence.search.domain import Domain
from sqlverdict.equivalence.search.guide import constraint_pattern
from sqlverdict.equivalence.search.layout import Database, Key, Layout, Record, TableLayout, folded
from sqlverdict.equivalence.search.plan import Plan, Planner, Variable
from sqlverdict.equivalence.search.pools import offer_values
from sqlverdict.equivalence.search.solve import aimed_values
from sqlverdict.equivalence.search.terms import Cell, Term, truth

Values = dict[Cell, Any]
_REPAIR_ROUNDS = 12
_ROUNDS_THAT_MAY_ADD_PARENTS = 2


@dataclass(slots=True)
class Style:
    """How the rows of one database are drawn."""

    nulls: float = 0.0
    echoes: float = 0.0
    """The chance that a value repeats one already in its column."""
    stagger: int = 0
    """Columns start up to so far into their series, so that unrelated keys do not line up."""
    is_tidy: bool = False
    """Plain, distinct values and no new parent where an old one serves: for filling in a witness."""
    relaxed: Container[str] = frozenset()
    """The observed facts that may be broken."""


@dataclass(slots=True)
class Thread:
    """Rows that meet one plan together."""

    values: Values = field(default_factory=dict)
    rows: dict[int, Record] = field(default_factory=dict)


class RowMaker:
    def __init__(self, layout: Layout, random: Random) -> None:
        self.layout, self._random = layout, random
        self._own_planners: dict[TableLayout, Planner] = {}
        self._links = {
            table.domains[column]: (link.parent.index, parent_column)
            for table in layout.tables
            for link in table.links
            for column, parent_column in zip(link.columns, link.parent_columns, strict=True)
        }
        self.start(Style())

    def start(self, style: Style) -> None:
        self.database: Database = self.layout.empty()
        self.style = style
        self._counts: dict[Domain, int] = {}
        # The keys in force, each with the row that has each of its values.
        self._keys: list[list[tuple[Key, dict[Any, Record]]]] = [
            [(key, {}) for key in table.keys if self.holds(key.need)] for table in self.layout.tables
        ]
        self._taken = {
            table.domains[key.columns[0]]: rows
            for table, keys in zip(self.layout.tables, self._keys, strict=True)
            for key, rows in keys
            if len(key.columns) == 1
        }

    def holds(self, need: str | None) -> bool:
        """Must this key or link be kept? One without a need is declared."""
        return need is None or need not in self.style.relaxed

    def permits(self, objection: str | None) -> bool:
        return objection is None or objection in self.style.relaxed

    def is_unique(self, domain: Domain) -> bool:
        return domain in self._taken

    def add(
        self,
        plan: Plan,
        thread: Thread,
        *,
        spread: bool = False,
        adjust: Callable[[Plan, Thread], None] | None = None,
    ) -> Thread:
        """Draw what the thread still lacks. Its rows are reused, and its values are kept."""
        values, fixed = thread.values, set()
        for slot, reused in thread.rows.items():
            for cell in plan.cells.get(slot, ()):
                values[cell] = reused[cell[1]]
        is_blank = not values
        for variable in plan.variables:
            cells = variable.cells
            if not is_blank and (known := [cell for cell in cells if cell in values]):
                fixed.add(variable)
                if len(known) < len(cells):
                    self.assign(variable, values[known[0]], thread)
            elif len(cells) == 1:
                values[cells[0]] = self._draw(variable, spread)
            else:
                self.assign(variable, self._draw(variable, spread), thread)
        for atom, wanted, cells in plan.relations:
            if truth(atom, values) is not wanted or (not self.style.is_tidy and self._random.random() < 0.3):
                self._meet(
                    atom,
                    wanted,
                    [cell for cell in cells if plan.variable_of[cell] not in fixed],
                    plan,
                    thread,
                )
        if adjust is not None:
            adjust(plan, thread)
        for slot, table in plan.slots:
            if slot not in thread.rows:
                row: Record = [None] * len(table.table.columns)
                for cell in plan.cells[slot]:
                    row[cell[1]] = values[cell]
                if kept := self.insert(table, row):
                    thread.rows[slot] = kept
        return thread

    def assign(self, variable: Variable, value: Any, thread: Thread) -> None:
        for cell, domain in zip(variable.cells, variable.domains, strict=True):
            if cell.slot not in thread.rows:
                fitted = domain.fit(value)
                if fitted is None or not self.permits(domain.objection(fitted)):
                    fitted = None if value is None and self.allows_null(domain) else self._fresh(domain)
                thread.values[cell] = fitted

    def add_alone(self, table: TableLayout, preset: dict[int, Any]) -> Record | None:
        """One row that only has to meet its table's constraints."""
        if table not in self._own_planners:
            pattern = constraint_pattern(table.table, self.layout.domains.schema.dialect)
            offer_values(pattern, self.layout)
            self._own_planners[table] = Planner(pattern, self.layout)
        planner = self._own_planners[table]
        thread = Thread({Cell(0, position): value for position, value in preset.items()})
        return self.add(planner.plan(planner.pattern.aim(self._random)), thread).rows.get(0)

    def add_like(self, table: TableLayout, row: Record) -> None:
        """Another row with the same values, but for what its keys need."""
        preset = {position: row[position] for position in table.domains}
        linked = {column for link in table.links for column in link.columns}
        for key in table.keys:
            if self.holds(key.need) and all(column in preset for column in key.columns):
                del preset[self._random.choice([c for c in key.columns if c not in linked] or key.columns)]
        self.add_alone(table, preset)

    def insert(self, table: TableLayout, row: Record) -> Record | None:
        """Returns the row, or the earlier one that has its key, or None if it cannot be stored."""
        for position in table.required:
            if row[position] is None:
                return None
        places = []
        for key, rows in self._keys[table.index]:
            if (value := key.of(row)) is not None:
                if value in rows:
                    return rows[value]
                places.append((rows, value))
        for rows, value in places:
            rows[value] = row
        self.database[table.index].append(row)
        return row

    def repair(self) -> bool:
        """Add the parents that rows point to. False if that cannot be done."""
        for table in self.layout.tables:
            if table.empty_need and not self.database[table.index] and self.holds(table.empty_need):
                self.add_alone(table, {})
        style = self.style
        for round_number in range(_REPAIR_ROUNDS):
            if round_number == _ROUNDS_THAT_MAY_ADD_PARENTS:
                self.style = Style(is_tidy=True, relaxed=style.relaxed)
            is_whole = True
            for table in self.layout.tables:
                for link in table.links if self.database[table.index] else ():
                    if self.holds(link.need) or self._random.random() < 0.3:
                        offered = link.offered(self.database)
                        for wanted in dict.fromkeys(map(link.wanted, self.database[table.index])):
                            if wanted is not None and wanted not in offered and None not in wanted:
                                self.add_alone(
                                    link.parent, dict(zip(link.parent_columns, wanted, strict=True))
                                )
                                is_whole = False
            if is_whole:
                return True
        return False

    def _meet(self, atom: Term, wanted: bool, cells: list[Cell], plan: Plan, thread: Thread) -> None:
        """Move one of the cells to where the condition turns."""
        for cell in self._random.sample(cells, len(cells)):
            variable = plan.variable_of[cell]
            domain = variable.domains[variable.cells.index(cell)]
            options = [
                value
                for value in dict.fromkeys(map(domain.fit, aimed_values(atom, cell, thread.values)))
                if value is not None
                and truth(atom, thread.values | {cell: value}) is not (not wanted)
                and variable.meets(value)
                and self.permits(variable.objection(value))
            ]
            if options:
                self.assign(variable, self._random.choice(options), thread)
                return

    def allows_null(self, domain: Domain) -> bool:
        return domain.allows_null and self.permits(domain.null_need)

    def _draw(self, variable: Variable, spread: bool) -> Any:
        style, random, lead, usual = self.style, self._random.random, variable.domains[0], variable.usual
        may_be_null = variable.admits_null and (lead.null_need is None or lead.null_need in style.relaxed)
        if may_be_null and random() < style.nulls:
            return None
        if variable.unusual and style.relaxed and random() < 0.4:
            value = variable.unusual[int(random() * len(variable.unusual))]
            if self.permits(variable.objection(value)):
                return value
        if len(variable.domains) == 1:
            unique = variable.domains if lead in self._taken else []
        else:
            unique = [domain for domain in variable.domains if domain in self._taken]
        if not variable.wants:
            if lead in self._links and len(variable.cells) == 1 and (style.is_tidy or random() < 0.65):
                table, position = self._links[lead]
                if parents := self.database[table]:
                    parent = parents[0 if style.is_tidy and not unique else int(random() * len(parents))]
                    value = lead.fit(parent[position])
                    if value is not None and self._is_free(unique, value):
                        return value
            if style.is_tidy or spread or not usual or random() < (0.6 if unique else 0.2):
                return self._unused(variable, unique)
        elif not usual:
            return None if may_be_null else self._unused(variable, unique)
        if not unique and random() < style.echoes and (rows := self.database[self.layout[lead.table].index]):
            value = rows[int(random() * len(rows))][variable.cells[0].column]
            if value is not None and (not variable.wants or value in usual):
                return value
        value = usual[int(random() * len(usual))]
        if not spread:
            if not unique or self._is_free(unique, value):
                return value
            if variable.wants and (free := [each for each in usual if self._is_free(unique, each)]):
                return free[int(random() * len(free))]
        return self._unused(variable, unique, value)

    def _unused(self, variable: Variable, unique: list[Domain], fallback: Any = None) -> Any:
        """A value that this database has not had yet, if one can be found that meets the wants."""
        lead = variable.domains[0]
        for _ in range(8):
            value = self._fresh(lead)
            if variable.wants and type(fallback) in (int, float) and not variable.meets(value):
                value = lead.fit(fallback + self._counts[lead] * self._random.choice((1, -1)))
            elif variable.wants and type(fallback) is str and not variable.meets(value):
                value = lead.fit(self._random.choice((f"{fallback} {value}", f"{value} {fallback}")))
            is_fit = value is not None and (
                not variable.wants or (variable.meets(value) and not variable.objection(value))
            )
            if is_fit and (not unique or self._is_free(unique, value)):
                return value
        return self._fresh(lead) if fallback is None else fallback

    def _fresh(self, domain: Domain) -> Any:
        count = self._counts.get(domain)
        if count is None:
            count = int(self._random.random() * self.style.stagger)
        self._counts[domain] = count + 1
        return domain.fresh(count)

    def _is_free(self, unique: list[Domain], value: Any) -> bool:
        for domain in unique:  # noqa: SIM110  (a generator would cost a tenth of the search)
            if folded(domain.fit(value)) in self._taken[domain]:
                return False
        return True
