"""Read each engine's EXPLAIN output into a Plan."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlverdict.engines.base import Plan, Result, Row
from sqlverdict.schema import Schema
from sqlverdict.schema.lexer import flat_tokens
from sqlverdict.sql.query import Query

Run = Callable[[str], Sequence[Row]]

# To build an automatic index, SQLite reads the whole table.
_SQLITE_SCAN = re.compile(
    r"SCAN (?:TABLE )?(.+?)(?: AS \S+)?(?: USING .*| LEFT-JOIN)?|SEARCH (?:TABLE )?(.+?) USING AUTOMATIC .*"
)


def sqlite_plan(steps: Sequence[Row], query: Query, schema: Schema) -> Plan:
    depths: dict[int, int] = {}
    lines = []
    for step, parent, _, detail in steps:
        depths[step] = depths.get(parent, -1) + 1
        lines.append("  " * depths[step] + detail)
    matches = filter(None, (_SQLITE_SCAN.fullmatch(step[3]) for step in steps))
    scanned = Counter((match[1] or match[2]).lower().removeprefix("main.") for match in matches)
    derived = {
        step[3].split(" ", 1)[1].lower()
        for step in steps
        if step[3].startswith(("CO-ROUTINE ", "MATERIALIZE "))
    }
    for alias in derived:
        del scanned[alias]
    return Plan("\n".join(lines), _tables_scanned(scanned, query, schema))


def mysql_plan(explained: Result, query: Query, schema: Schema) -> Plan:
    steps = [dict(zip(explained.columns, row, strict=True)) for row in explained.rows]
    lines = ("  ".join(f"{key}: {value}" for key, value in step.items() if value) for step in steps)
    # `index` reads a whole index, and so every row.
    scanned = Counter(step["table"].lower() for step in steps if step.get("type") in ("ALL", "index"))
    return Plan("\n".join(lines), _tables_scanned(scanned, query, schema))


def _tables_scanned(scans_by_alias: Counter[str], query: Query, schema: Schema) -> tuple[str, ...]:
    """These plans name a table by its alias. One alias can stand for several tables, not all scanned."""
    meanings = _tables_by_alias(query, schema)
    tables = (
        table
        for alias, scans in scans_by_alias.items()
        if scans >= len(meanings.get(alias, ()))
        for table in meanings.get(alias, ())
    )
    return tuple(dict.fromkeys(tables))


def _tables_by_alias(query: Query, schema: Schema) -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    texts, seen = [query.sql], set()
    while texts:
        names = [token.name for token in flat_tokens(texts.pop(), query.dialect) if token.word != "AS"]
        for name, following in zip(names, [*names[1:], ""], strict=True):
            table = schema.table(name)
            if table and table.view and table not in seen:
                seen.add(table)
                texts.append(table.view)
            elif table and not table.view:
                for alias in (name.lower(), following.lower()):
                    if table.name not in meanings.setdefault(alias, []):
                        meanings[alias].append(table.name)
    return meanings


def duckdb_plan(run: Run, sql: str) -> Plan:
    roots = json.loads(run(f"EXPLAIN (FORMAT JSON) {sql}")[0][-1])
    lines, scans, estimates = [], [], []
    for depth, node in _walk(roots, "children"):
        details = node.get("extra_info") or {}
        shown = (f"{key}: {value}" for key, value in details.items() if key != "Projections")
        lines.append("  ".join(["  " * depth + node["name"].strip(), *shown]))
        if details.get("Type") == "Sequential Scan" and "Table" in details:
            scans.append(re.findall(r'"(?:[^"]|"")*"|[^.]+', details["Table"])[-1].strip('"'))
        if node["name"] == "UNGROUPED_AGGREGATE":
            estimates.append(1)
        elif str(details.get("Estimated Cardinality")).isdigit():
            estimates.append(int(details["Estimated Cardinality"]))
        elif node["name"] != "ORDER_BY":
            estimates.append(-1)  # what lies below a step without an estimate says nothing of the result
    estimate = estimates[0] if estimates and estimates[0] >= 0 else None
    return Plan("\n".join(lines), tuple(dict.fromkeys(scans)), estimate)


def postgres_plan(run: Run, sql: str) -> Plan:
    document = run(f"EXPLAIN (FORMAT JSON) {sql}")[0][0]
    root = (json.loads(document) if isinstance(document, str) else document)[0]["Plan"]
    scans = [node["Relation Name"] for _, node in _walk([root], "Plans") if node["Node Type"] == "Seq Scan"]
    text = "\n".join(row[0] for row in run(f"EXPLAIN (FORMAT TEXT) {sql}"))
    return Plan(text, tuple(dict.fromkeys(scans)), int(root["Plan Rows"]))


def _walk(nodes: list[dict[str, Any]], key: str, depth: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    for node in nodes:
        yield depth, node
        yield from _walk(node.get(key, []), key, depth + 1)
