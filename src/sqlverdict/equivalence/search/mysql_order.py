"""InnoDB returns rows in the order of whichever index it reads. Generated rows come as they are listed."""

from __future__ import annotations

from sqlverdict.equivalence.search.layout import Database, Layout
from sqlverdict.equivalence.search.mysql_types import is_approximated
from sqlverdict.sql.query import Query


def reads_rows_as_listed(queries: list[Query], layout: Layout, database: Database) -> bool:
    """Would real tables give these queries their rows in this order? Only MySQL is in doubt."""
    if all(query.dialect != "mysql" for query in queries):
        return True
    # With keys, the server may join and group in another order.
    is_one_scan = all(query.words.count("FROM") == 1 and "GROUP BY" not in query.words for query in queries)
    read = [table for table in layout.tables if table.is_read]
    if not is_one_scan or len(read) != 1 or any("JOIN" in query.words for query in queries):
        return False
    table, rows = read[0].table, database[read[0].index]
    if table.unique_indexes:
        return False
    indexed = {name for key in (*table.keys, *(key.columns for key in table.foreign_keys)) for name in key}
    for position in read[0].domains:
        column = table.columns[position]
        if column.name in indexed:
            cells = [row[position] for row in rows if row[position] is not None]
            is_plain = column.kind.is_number and not is_approximated(column)
            nulls_lead = all(row[position] is not None for row in rows[len(rows) - len(cells) :])
            if not nulls_lead or (len(set(cells)) > 1 and not (is_plain and cells == sorted(cells))):
                return False
    return True
