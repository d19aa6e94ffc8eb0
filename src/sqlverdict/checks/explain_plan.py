"""A large table that is read whole although the query filters it."""

from collections.abc import Iterator

from sqlglot import exp

from sqlverdict.checks.context import Context
from sqlverdict.checks.flag import Flag, Severity
from sqlverdict.checks.support.columns import columns_in
from sqlverdict.checks.support.conditions import comparisons, is_filter
from sqlverdict.checks.support.data import LARGE_ROWS, is_large
from sqlverdict.engines.warehouses import Warehouse
from sqlverdict.errors import QueryError
from sqlverdict.schema import Table

NAME = "explain_plan"


def explain_plan(context: Context) -> Iterator[Flag]:
    if context.engine is None:
        return
    filters: dict[Table, exp.Expr] = {}
    for node, subject, _, _ in comparisons(context):
        # DuckDB's scans skip blocks by a plain filter, and its plan does not show that.
        is_pruned = context.engine.dialect == "duckdb" and isinstance(subject, exp.Column)
        for column in (columns_in(context, subject) or ()) if is_filter(node) and not is_pruned else ():
            if column.source.table and is_large(context, column.source.table):
                filters.setdefault(column.source.table, node)
    try:
        scanned = context.engine.explain(context.runnable(context.query.sql)).full_scans if filters else ()
    except QueryError:
        return
    cause = "It skips no partition" if isinstance(context.engine, Warehouse) else "No index serves it"
    for table, node in filters.items():
        if table.name in scanned:
            yield Flag(
                NAME,
                Severity.WARN,
                f"The plan reads all of {table.name} despite this filter. {cause} as written.",
                {"table": table.name},
                location=context.locate(node),
                evidence=f"{table.name} has over {LARGE_ROWS:,} rows",
            )
