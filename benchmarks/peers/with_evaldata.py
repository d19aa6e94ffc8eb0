"""Reads [database, reference, sql] triples. An answer passes if evaldata's ExecutionAccuracy says so."""

import json
import logging
import sys
import time

from evaldata import CallableSolver, EvalCase, ExecutionAccuracy, run_benchmark, sqlite_platform
from evaldata.types import GoldQuery


def main() -> None:
    logging.disable(logging.WARNING)
    triples = json.load(sys.stdin)
    cases = [
        EvalCase(
            id=str(n),
            input="question",
            expected=GoldQuery(sql=reference),
            platform=sqlite_platform(path, path),
        )
        for n, (path, reference, _) in enumerate(triples)
    ]
    solver = CallableSolver(lambda case: triples[int(case.id)][2])
    scorers = [ExecutionAccuracy(column_alignment="by_value")]
    first_of_each_database = {triples[int(case.id)][0]: case for case in reversed(cases)}
    run_benchmark(first_of_each_database.values(), solver, scorers=scorers)  # start-up is not timed
    start = time.perf_counter()
    reports = run_benchmark(cases, solver, scorers=scorers).cases
    seconds = time.perf_counter() - start
    json.dump({"seconds": seconds, "answers": [report.passed for report in reports]}, sys.stdout)


if __name__ == "__main__":
    main()
