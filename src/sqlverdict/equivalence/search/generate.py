"""Generate tiny databases that the queries have something to say about.

A database is a few runs. A run meets one query's joins and filters, or just misses one of them, and
then repeats some of its rows. That is where fan-outs, groups, duplicates and orphans come from.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from random import Random

from sqlverdict.equivalence.search.functions import UnknownValueError, as_number
from sqlverdict.equivalence.search.layout import Database, Layout, TableLayout
from sqlverdict.equivalence.search.pattern import Pattern
from sqlverdict.equivalence.search.plan import Plan, Planner
from sqlverdict.equivalence.search.rows import RowMaker, Style, Thread, Values
from sqlverdict.equivalence.search.solve import inverted
from sqlverdict.equivalence.search.terms import Cell, Term, cells_of, evaluate

MAX_RUN = 128
"""The most rows that are repeated to reach a threshold or a LIMIT."""
_LARGE_RUN = 16
_SMALL_SIZES = (1, 1, 1, 2, 2, 2, 3)
_SIZES_FOR_A_TOTAL = (1, 2, 2, 3, 4, 5, 8, 12)
_WARM_UP = 10


class Generator:
    def __init__(self, layout: Layout, patterns: list[Pattern], seed: int) -> None:
        self._layout, self._random = layout, Random(seed)
        self._planners = [Planner(pattern, layout) for pattern in patterns]
        self._maker = RowMaker(layout, self._random)
        self._counts = [n for pattern in patterns for n in pattern.counts if 1 < n < MAX_RUN]
        self._ranking_groups = [p for p in self._planners if p.pattern.grouped and p.pattern.counts]
        self._near_misses: list[Database] = []
        self._made = 0

    def database(self, relaxed: Container[str] = frozenset()) -> Database | None:
        """None if the keys could not be kept. `relaxed` are the observed facts that it may break."""
        random, maker = self._random, self._maker
        self._made += 1
        is_early = self._made <= _WARM_UP  # plain and small first, since those make the clearest witnesses
        nulls = 0.0 if is_early else random.choice((0.0, 0.0, 0.1, 0.25, 0.45))
        echoes = random.choice((0.0, 0.3, 0.3, 0.7))
        maker.start(Style(nulls=nulls, echoes=echoes, stagger=0 if is_early else 3, relaxed=relaxed))
        if self._made <= len(self._planners):
            self._run(self._planners[self._made - 1], size=1, noise=0.0)
        elif self._made % 8 == 0:
            self._with_one_null(random.choice(self._planners))
        elif self._made % 8 == 4 and self._near_misses:
            self._outgrow(random.choice(self._near_misses[-8:]))
        elif self._made % 8 == 6 and self._ranking_groups:
            self._contest(random.choice(self._ranking_groups))
        else:
            noise = random.choice((0.0, 0.25, 0.25, 0.5))
            is_large = False
            for _ in range(random.choice((1, 2, 2) if is_early else (1, 2, 2, 3, 3, 4))):
                size = random.choice(_SMALL_SIZES)
                if self._counts and not is_large and random.random() < 0.35:
                    threshold = random.choice(self._counts)
                    if threshold < _LARGE_RUN or random.random() < 0.3:
                        size = threshold + random.choice((-1, 0, 0, 1, 1))
                        is_large = size > _LARGE_RUN // 2 and random.random() < 0.8
                self._run(random.choice(self._planners), size, noise)
            for table in self._layout.tables:
                if random.random() < 0.12:
                    maker.add_alone(table, {})
        return maker.database if maker.repair() else None

    def remember(self, near_miss: Database) -> None:
        """The results differed on these rows, but a tie explained it away."""
        if sum(map(len, near_miss)) < _LARGE_RUN:
            self._near_misses.append(near_miss)

    def _outgrow(self, near_miss: Database) -> None:
        """Repeat some rows of a near miss, to break its ties and keep what made it differ."""
        random, maker = self._random, self._maker
        parents = {
            link.parent for table in self._layout.tables for link in table.links if link.parent is not table
        }
        rows = [(table, row) for table in self._layout.tables for row in near_miss[table.index]]
        for table, row in rows:
            maker.insert(table, row)
        if leaves := [(table, row) for table, row in rows if table not in parents] or rows:
            for table, row in leaves * random.choice((0, 1, 1)) + random.choices(
                leaves, k=random.choice((1, 1, 2))
            ):
                maker.add_like(table, row)

    def _contest(self, planner: Planner) -> None:
        """Two small groups that outnumber a large one only if they are merged."""
        self._maker.style.nulls = self._maker.style.echoes = 0.0
        small, large = self._random.choice(((2, 3), (2, 3), (1, 1), (1, 2)))
        first = self._run(planner, small, noise=0.0, as_one_group=True)
        grouped = {cell: value for cell, value in first.values.items() if cell in planner.pattern.grouped}
        self._run(planner, small, noise=0.0, as_one_group=True, preset=grouped)
        self._run(planner, large, noise=0.0, as_one_group=True)

    def _with_one_null(self, planner: Planner) -> None:
        """Rows that would match but for one NULL. Alone, they are what turns a sum or a NOT IN into NULL."""
        maker, plan = self._maker, self._plan(planner, noise=0.0)
        maker.style.nulls = 0.0
        nullable = [v for v in plan.variables if any(map(maker.allows_null, v.domains))]
        if self._random.random() < 0.4:
            self._run(planner, size=1, noise=0.0)
        chosen = self._random.choice(nullable).cells if nullable else []
        maker.add(plan, Thread(dict.fromkeys(chosen)))

    def _plan(self, planner: Planner, noise: float) -> Plan:
        random = self._random
        aim = planner.pattern.aim(random)
        if random.random() < noise:
            roll = random.random()
            if roll < 0.35 and len(aim.slots) > 1:
                for _ in range(random.randint(1, len(aim.slots) - 1)):
                    aim.slots.pop(random.randrange(len(aim.slots)))
            elif aim.wants:
                aim.wants[random.choice(list(aim.wants))] ^= True
        return planner.plan(aim)

    def _run(
        self,
        planner: Planner,
        size: int,
        noise: float,
        *,
        as_one_group: bool = False,
        preset: Values | None = None,
    ) -> Thread:
        """Returns the first of its threads."""
        random, maker, pattern = self._random, self._maker, planner.pattern
        total = None
        if pattern.totals and random.random() < 0.5:
            term, amount = random.choice(pattern.totals)
            size = random.choice(_SIZES_FOR_A_TOTAL)
            total = _Total(term, amount + random.choice((0, 0, 0, 1, -1)), size, maker)
        plan = self._plan(planner, noise if size <= 3 else 0.0)
        first = Thread(dict(preset or {}))
        if not plan.slots:
            return first
        if not as_one_group and random.random() < 0.25:
            slot, table = random.choice(plan.slots)
            if rows := maker.database[table.index]:
                first.rows[slot] = random.choice(rows)
        maker.add(plan, first, spread=as_one_group, adjust=total.add_share if total else None)
        if size == 1:
            return first
        pinned = self._pinned(plan, as_one_group)
        keeps_groups = as_one_group or random.choice((0.0, 1.0, 1.0))
        keeps_others = 0.0 if as_one_group and random.random() < 0.7 else random.choice((0.0, 0.0, 0.5, 1.0))
        kept = [
            cell
            for variable in plan.variables
            if not any(map(maker.is_unique, variable.domains))
            and random.random()
            < (keeps_groups if pattern.grouped.intersection(variable.cells) else keeps_others)
            for cell in variable.cells
        ]
        spread = as_one_group or (size > 3 and random.random() < 0.7)
        for _ in range(size - 1):
            next_plan = self._plan(planner, noise) if size <= 3 and random.random() < 0.4 else plan
            values = {
                cell: first.values[cell] for cell in kept if next_plan is plan or not _wanted(next_plan, cell)
            }
            thread = Thread(values, {slot: first.rows[slot] for slot in pinned if slot in first.rows})
            maker.add(next_plan, thread, spread=spread, adjust=total.add_share if total else None)

        return first

    def _pinned(self, plan: Plan, as_one_group: bool) -> list[int]:
        """The slots whose rows are shared by the whole run. The others get a new row each time."""
        random = self._random
        share = 0.0 if as_one_group else random.choice((0.0, 0.0, 0.3, 1.0))
        # Repeating a child makes a group. Repeating a parent makes everything under it new.
        slots = [slot for slot, _ in plan.slots]
        children = [slot for slot, table in plan.slots if not self._is_joined_on_a_key(plan, slot, table)]
        repeated = random.choice(children if children and (as_one_group or random.random() < 0.5) else slots)
        free = {slot for slot in slots if random.random() < share} | {repeated}
        tables, pending = dict(plan.slots), sorted(free)
        while pending:
            slot = pending.pop()
            for key in tables[slot].keys:
                # A new row needs a new key, and so do the rows that are joined to it on that key.
                joined = [plan.variable_of[Cell(slot, column)].cells for column in key.columns]
                if self._maker.holds(key.need) and all(
                    any(c.slot not in free for c in cells) for cells in joined
                ):
                    others = sorted({cell.slot for cell in random.choice(joined)} - free)
                    free.update(others)
                    pending += others
        return [slot for slot, _ in plan.slots if slot not in free]

    def _is_joined_on_a_key(self, plan: Plan, slot: int, table: TableLayout) -> bool:
        return any(
            self._maker.holds(key.need)
            and all(len(plan.variable_of[Cell(slot, c)].cells) > 1 for c in key.columns)
            for key in table.keys
        )


def _wanted(plan: Plan, cell: Cell) -> bool:
    variable = plan.variable_of.get(cell)
    return variable is None or bool(variable.wants)


class _Total:
    """Splits an amount over the rows of a run, so that their sum lands on a threshold exactly."""

    def __init__(self, term: Term, amount: float, rows: int, maker: RowMaker) -> None:
        self._term, self._left, self._rows, self._maker = term, amount, rows, maker
        self._cells = cells_of(term)

    def add_share(self, plan: Plan, thread: Thread) -> None:
        if not all(cell in plan.variable_of for cell in self._cells):
            return
        share = self._left // self._rows if self._rows > 1 else self._left
        self._rows -= 1
        for trial in self._trials(share, thread):
            if self._of(trial) == share and all(
                plan.variable_of[cell].meets(trial[cell]) for cell in self._cells
            ):
                for cell in self._cells:
                    self._maker.assign(plan.variable_of[cell], trial[cell], thread)
                break
        self._left -= self._of(thread.values)

    def _trials(self, share: float, thread: Thread) -> Iterator[Values]:
        free = [cell for cell in self._cells if cell.slot not in thread.rows]
        # A product of two columns is easiest to aim with the other one at 1.
        for values in (thread.values, thread.values | dict.fromkeys(free, 1)):
            for cell in free:
                yield from (values | {cell: value} for value in inverted(self._term, share, cell, values))

    def _of(self, values: Values) -> float:
        try:
            return as_number(evaluate(self._term, values) or 0)
        except (UnknownValueError, TypeError):
            return 0
