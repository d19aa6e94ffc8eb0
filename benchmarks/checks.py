"""How many wrong predictions `verify` stops, and how many right ones, overall and for each check.

python benchmarks/checks.py DATA [--show CHECK]

DATA holds spider/ (dev.json, tables.json, database/, predictions/) and bird/ (dev.json, dev_tables.json,
predictions/ and a CSV of execution results). sqlsure is run on the same answers, with the declared keys.
"""

import argparse
import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from peers import run_peer

from sqlverdict import Outcome, QueryError, Report, Severity, connect, grade, verify
from sqlverdict.evals.database_folder import find_database
from sqlverdict.evals.loaders import load_predictions, load_suite
from sqlverdict.schema import load_schemas

PADDED_DATABASE = "flight_2"
"""Its values are padded with spaces, so most alarms on answers that match its references are true."""


class Labelled(NamedTuple):
    system: str
    db_id: str
    is_wrong: bool
    report: Report

    def checks(self, *severities: Severity) -> set[str]:
        return {flag.check for flag in self.report.flags if flag.severity in severities}

    @property
    def stopped_by(self) -> set[str]:
        return self.checks(Severity.ERROR, Severity.CRITICAL)


def spider(folder: Path) -> Iterator[Labelled]:
    """The predictions that run, with the database. Wrong means `fail` without the search."""
    suite = load_suite(folder / "dev.json")
    with ExitStack() as stack:
        paths = {
            db_id: find_database(folder / "database", db_id) for db_id in {case.db_id for case in suite.cases}
        }
        engines = {db_id: stack.enter_context(connect(path)) for db_id, path in paths.items() if path}
        for predictions in sorted((folder / "predictions").iterdir()):
            for case, sql in zip(suite.cases, load_predictions(predictions, suite), strict=True):
                if case.db_id not in engines:
                    continue
                engine = engines[case.db_id]
                try:
                    engine.execute(sql, max_rows=1)
                except QueryError:
                    continue
                outcome = grade(sql, case.references, db=engine, search=False).outcome
                if outcome in (Outcome.PASS, Outcome.FAIL):
                    report = verify(sql, case.question, connector=engine)
                    yield Labelled(predictions.stem, case.db_id, outcome is Outcome.FAIL, report)


def bird(folder: Path) -> Iterator[Labelled]:
    """With the schema alone. Wrong means that the prediction did not match by execution."""
    suite, schemas = load_suite(folder / "dev.json"), load_schemas(folder / "dev_tables.json", "sqlite")
    (predictions,), (results,) = (folder / "predictions").iterdir(), folder.glob("*_verdicts.csv")
    with results.open() as file:
        labels = [row["ex_test"] != "correct" for row in csv.DictReader(file)]
    for case, sql, is_wrong in zip(suite.cases, load_predictions(predictions, suite), labels, strict=True):
        report = verify(sql, case.question, "sqlite", schema=schemas[case.db_id])
        yield Labelled(predictions.stem, case.db_id, is_wrong, report)


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.1%})" if whole else "none"


def row(name: str, answers: list[Labelled], stopped: list[Labelled], *more: object) -> str:
    wrong, caught = sum(each.is_wrong for each in answers), sum(each.is_wrong for each in stopped)
    precision = f"{caught / len(stopped):.0%}" if stopped else ""
    cells = name, share(caught, wrong), share(len(stopped) - caught, len(answers) - wrong), precision, *more
    return f"| {' | '.join(map(str, cells))} |"


def print_totals(groups: dict[str, list[Labelled]]) -> None:
    print("| answers | wrong ones stopped (recall) | right ones stopped (false alarms) | precision |")
    print("|---|---|---|---|")
    for name, answers in groups.items():
        print(row(name, answers, [each for each in answers if each.report.suggested_review]))


def print_with_keys_alone(title: str, tables: Path, answers: list[Labelled]) -> None:
    """Like for like: sqlsure reads neither the data nor the question."""
    schemas = load_schemas(tables, "sqlite")
    queries = [(each.db_id, each.report.sql) for each in answers]
    stops = {
        "verify": [verify(sql, dialect="sqlite", schema=schemas[id]).suggested_review for id, sql in queries],
        "sqlsure": run_peer(
            "sqlsure", {"tables": json.loads(tables.read_bytes()), "queries": queries}
        ).answers,
    }
    for tool, stopped in stops.items():
        print(row(f"{title}, SQL and keys alone: {tool}", answers, list(compress(answers, stopped))))


def print_checks(title: str, answers: list[Labelled]) -> None:
    stopped, warned = defaultdict(list), defaultdict(list)
    for answer in answers:
        for check in answer.stopped_by:
            stopped[check].append(answer)
        for check in answer.checks(Severity.WARN):
            warned[check].append(answer.is_wrong)
    print(
        f"\n| {title} | recall | false alarms | precision | warnings on wrong, right |\n|---|---|---|---|---|"
    )
    for check in sorted({*stopped, *warned}, key=lambda name: (-len(stopped[name]), name)):
        print(row(check, answers, stopped[check], f"{sum(warned[check])}, {warned[check].count(False)}"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--show", metavar="CHECK", help="print this check's false alarms")
    arguments = parser.parse_args()
    everything, schema_only = list(spider(arguments.data / "spider")), list(bird(arguments.data / "bird"))
    clean = [each for each in everything if each.db_id != PADDED_DATABASE]
    systems = sorted({each.system for each in clean})
    print_totals(
        {
            **{f"Spider, {name}": [each for each in clean if each.system == name] for name in systems},
            f"Spider, all but {PADDED_DATABASE}": clean,
            f"Spider, {PADDED_DATABASE}": [each for each in everything if each.db_id == PADDED_DATABASE],
            "BIRD, schema only": schema_only,
        }
    )
    print_with_keys_alone("Spider", arguments.data / "spider" / "tables.json", clean)
    print_with_keys_alone("BIRD", arguments.data / "bird" / "dev_tables.json", schema_only)
    print_checks("check, on Spider", clean)
    print_checks("check, on BIRD", schema_only)
    for answer in clean + schema_only:
        if not answer.is_wrong and arguments.show in answer.stopped_by:
            print(f"\n{answer.report.question}\n{answer.report.sql}\n{answer.report.summary()}")


if __name__ == "__main__":
    main()
