"""Make a database as small and as plain as a predicate allows. It knows nothing of the queries."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, islice

from sqlverdict.equivalence.search.layout import Database, Layout, Record

Predicate = Callable[[Database], bool]

_MAX_TRIES = 600
_MAX_PAIRS = 30


def size_of(database: Database) -> int:
    return sum(map(len, database))


def shrink(database: Database, layout: Layout, holds: Predicate) -> Database:
    """The result keeps the declared keys. Each accepted step has fewer rows, so it ends."""
    tries, seen = 0, set[tuple[int, ...]]()
    alive = [database]  # so that no id in `seen` is reused
    while True:
        for smaller in _smaller(database, layout):
            identity = tuple([id(row) for rows in smaller for row in rows])
            if identity in seen:
                continue
            seen.add(identity)
            alive.append(smaller)
            tries += 1
            if tries > _MAX_TRIES:
                return database
            if holds(smaller):
                database = smaller
                break
        else:
            return database


def plainer(database: Database, layout: Layout, holds: Predicate) -> Database:
    """Replace each NULL, odd value and repeat that the predicate does not need with an ordinary value."""
    for table in layout.tables:
        linked = {column for link in table.links for column in link.columns}
        linked.update(
            c
            for other in layout.tables
            for link in other.links
            if link.parent is table
            for c in link.parent_columns
        )
        observed_keys = {key.columns[0] for key in table.keys if key.need}
        for n in range(min(len(database[table.index]), 12)):
            for position, domain in table.domains.items():
                rows = database[table.index]
                value, column = rows[n][position], [row[position] for row in rows]
                is_odd = (
                    value is None
                    or domain.objection(value)
                    or (position in observed_keys and value in column[:n])
                )
                if is_odd and position not in linked:
                    fresh = next(
                        (v for v in map(domain.fresh, range(len(rows) + 1)) if v not in column), None
                    )
                    changed = _with_cells(database, table.index, {n: {position: fresh}})
                    if fresh is not None and layout.obeys_declared(changed) and holds(changed):
                        database = changed
    return database


def _smaller(database: Database, layout: Layout) -> Iterator[Database]:
    # Parents first: each takes its children with it.
    tables = sorted(layout.tables, key=lambda table: len(table.links))
    for table in tables:
        rows = database[table.index]
        chunk = len(rows) // 2
        while chunk > 1 and len(rows) < 4 * _MAX_TRIES:
            for start in range(0, len(rows), chunk)[:4]:
                yield _without(database, layout, rows[start : start + chunk])
            chunk //= 2
    everything = [row for table in tables for row in database[table.index]]
    for row in everything:
        yield _without(database, layout, [row])
    yield from _adoptions(database, layout)
    yield from _folds(database, layout)
    if len(everything) <= 12:
        pairs = (pair for rows in database for pair in combinations(rows, 2))
        for pair in islice(pairs, _MAX_PAIRS):
            yield _without(database, layout, list(pair))


def _without(database: Database, layout: Layout, rows: list[Record]) -> Database:
    """Also without the rows that would be left pointing at nothing."""
    gone = set(map(id, rows))
    before, after = database, [[row for row in table if id(row) not in gone] for table in database]
    while size_of(after) < size_of(before):
        earlier, before, after = before, after, list(after)
        for table in layout.tables:
            for link in table.links:
                if len(before[link.parent.index]) < len(earlier[link.parent.index]):
                    lost = link.offered(earlier) - link.offered(before)
                    after[table.index] = [row for row in after[table.index] if link.wanted(row) not in lost]
    return after


def _adoptions(database: Database, layout: Layout) -> Iterator[Database]:
    """Drop a parent, and point its children at another."""
    for parent in layout.tables:
        rows = database[parent.index]
        links = [(table, link) for table in layout.tables for link in table.links if link.parent is parent]
        if not links or not 1 < len(rows) <= 5:
            continue
        for n, dropped in enumerate(rows):
            heir, changed = rows[n - 1], database
            for table, link in links:
                key = tuple(dropped[column] for column in link.parent_columns)
                pairs = zip(link.columns, link.parent_columns, strict=True)
                cells = {own: table.domains[own].fit(heir[theirs]) for own, theirs in pairs}
                children = {k: cells for k, row in enumerate(changed[table.index]) if link.wanted(row) == key}
                changed = _with_cells(changed, table.index, children)
            changed = list(changed)
            changed[parent.index] = changed[parent.index][:n] + changed[parent.index][n + 1 :]
            if layout.obeys_declared(changed):
                yield changed


def _folds(database: Database, layout: Layout) -> Iterator[Database]:
    """Drop a row and share its amount among the others, which keeps their total."""
    for table in layout.tables:
        *kept, last = database[table.index] or [[]]
        for position in sorted(table.summed) if kept else ():
            amounts = [row[position] for row in (*kept, last)]
            if all(type(amount) in (int, float) for amount in amounts):
                share, rest = divmod(sum(amounts), len(kept))
                shares = [share + min(max(rest - n, 0), 1) for n in range(len(kept))]
                cells = {
                    n: {position: table.domains[position].fit(amount)} for n, amount in enumerate(shares)
                }
                changed = _without(_with_cells(database, table.index, cells), layout, [last])
                if layout.obeys_declared(changed):
                    yield changed


def _with_cells(database: Database, table: int, changes: dict[int, dict[int, object]]) -> Database:
    rows = list(database[table])
    for n, cells in changes.items():
        rows[n] = [cells.get(position, value) for position, value in enumerate(rows[n])]
    return [rows if index == table else others for index, others in enumerate(database)]
