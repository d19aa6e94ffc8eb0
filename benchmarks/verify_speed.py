"""The CPU time of `verify` with a schema and no connection, against sqlglot's parse and qualify.

python benchmarks/verify_speed.py DATA

DATA holds spider/ (dev.json, tables.json) and bird/ (dev.json, dev_tables.json).
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import sqlglot
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from sqlverdict import Schema, verify
from sqlverdict.evals.loaders import load_suite
from sqlverdict.schema import load_schemas

REPEATS = 3


def cpu_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def for_sqlglot(schema: Schema) -> MappingSchema:
    tables = {
        f'"{table.name}"': {f'"{each.name}"': "text" for each in table.columns} for table in schema.tables
    }
    return MappingSchema(tables, dialect="sqlite")


def parse_and_qualify(sql: str, schema: MappingSchema) -> object:
    tree = sqlglot.parse_one(sql, "sqlite")
    return qualify(tree, dialect="sqlite", schema=schema, validate_qualify_columns=False)


def measure(name: str, cases: Path, tables: Path) -> None:
    schemas = load_schemas(tables, "sqlite")
    mappings = {db_id: for_sqlglot(schema) for db_id, schema in schemas.items()}
    pairs = []
    for case in load_suite(cases).cases:
        sql = case.references[0]
        try:
            baseline = cpu_seconds(partial(parse_and_qualify, sql, mappings[case.db_id]))
        except SqlglotError:
            continue
        pairs.append(
            (cpu_seconds(partial(verify, sql, case.question, "sqlite", schema=schemas[case.db_id])), baseline)
        )
    ours, theirs = (median(times) * 1000 for times in zip(*pairs, strict=True))
    ratios = sorted(mine / baseline for mine, baseline in pairs)
    typical, worst = median(ratios), ratios[len(ratios) * 99 // 100]
    print(f"| {name} | {len(pairs):,} | {ours:.2f} ms | {theirs:.2f} ms | {typical:.1f} | {worst:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    print("| references | queries | verify | parse and qualify | median ratio | 99th percentile |")
    print("|---|---|---|---|---|---|")
    measure("Spider", data / "spider" / "dev.json", data / "spider" / "tables.json")
    measure("BIRD", data / "bird" / "dev.json", data / "bird" / "dev_tables.json")


if __name__ == "__main__":
    main()
