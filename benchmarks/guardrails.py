"""How many ordinary questions and reference queries the guardrails block, with the default options.

python benchmarks/guardrails.py DATA

DATA holds spider/ (dev.json, tables.json) and bird/ (dev.json, dev_tables.json).
"""

import argparse
from pathlib import Path

from sqlverdict import GuardrailPipeline
from sqlverdict.evals.loaders import load_suite
from sqlverdict.schema import load_schemas

ROWS = (
    "questions",
    "reference queries that return a column with a default name, such as `phone`",
    "other reference queries, without a schema (each a star over unknown columns)",
    "other reference queries, with the schema",
)


def blocked(questions: Path, tables: Path) -> tuple[int, list[int]]:
    """The number of cases, and a count for each of ROWS."""
    cases, schemas = load_suite(questions).cases, load_schemas(tables, "sqlite")
    plain = GuardrailPipeline(dialect="sqlite")
    informed = {name: GuardrailPipeline(schema=schema, dialect="sqlite") for name, schema in schemas.items()}
    counts = [0] * len(ROWS)
    for case in cases:
        without, with_schema = (each.check_sql(case.references[0]) for each in (plain, informed[case.db_id]))
        returns_pii = any(issue.startswith("PII_ACCESS: '") for issue in with_schema.issues)
        found = (
            plain.check_input(case.question).blocked,
            returns_pii,
            without.blocked and not returns_pii,
            with_schema.blocked and not returns_pii,
        )
        counts = [count + is_found for count, is_found in zip(counts, found, strict=True)]
    return len(cases), counts


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    spider_size, spider = blocked(data / "spider/dev.json", data / "spider/tables.json")
    bird_size, bird = blocked(data / "bird/dev.json", data / "bird/dev_tables.json")
    print(f"| blocked | Spider, of {spider_size:,} | BIRD, of {bird_size:,} |\n|---|---|---|")
    for cells in zip(ROWS, spider, bird, strict=True):
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
