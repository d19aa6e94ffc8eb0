"""Check on Spider's predictions that no judge overrules execution, and that the scores repeat.

    python benchmarks/scores.py SPIDER_FOLDER [--only NAME] [--part K N]

The folder holds dev.json, database/ and predictions/*.txt. It exits with 1 if a check fails.
"""

import argparse
import logging
from itertools import groupby
from pathlib import Path

from spider import Pair, read_pairs

from sqlverdict import METRICS, Outcome, connect, evaluate_batch, grade

DETERMINISTIC = [name for name, metric in METRICS.items() if metric.kind == "deterministic"]


def full_marks(prompt: str) -> str:
    return "score: 1"


def always_raises(prompt: str) -> str:
    raise ConnectionError("the judge is down")


def check(pairs: list[Pair]) -> bool:
    verdicts, praised, unjudged = [], [], []
    for database, group in groupby(pairs, lambda pair: pair.database):
        cases = [{"question": "?", "generated_sql": pair.sql, "gold_sql": pair.reference} for pair in group]
        with connect(database) as engine:
            verdicts += [grade(case["generated_sql"], case["gold_sql"], db=engine) for case in cases]
            praised += evaluate_batch(cases, full_marks, engine)
            unjudged += evaluate_batch(cases, always_raises, engine)
    wrong = [each for verdict, each in zip(verdicts, praised, strict=True) if verdict.outcome is Outcome.FAIL]
    right = [each for verdict, each in zip(verdicts, unjudged, strict=True) if verdict.passed]
    faults = {
        f"of {len(wrong)} wrong get PASS under full marks": sum(each.verdict == "PASS" for each in wrong),
        f"of {len(right)} right do not pass correctness under a judge that raises": sum(
            each.details["dimensions"]["correctness"] != "PASS" for each in right
        ),
        f"of {len(pairs)} have a metric that raised": sum(
            any(why.startswith("it raised") for why in each.not_measured.values()) for each in praised
        ),
        f"of {len(pairs)} differ between the two runs in a deterministic metric": sum(
            any(getattr(first, name) != getattr(second, name) for name in DETERMINISTIC)
            for first, second in zip(praised, unjudged, strict=True)
        ),
    }
    for text, count in faults.items():
        print(f"  {count} {text}")
    others = [each.verdict for each in right if each.verdict != "PASS"]
    print("  right, but not PASS:", {verdict: others.count(verdict) for verdict in sorted(set(others))})
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", help="one file of predictions, without .txt")
    parser.add_argument("--part", nargs=2, type=int, default=(1, 1), metavar=("K", "N"), help="the Kth of N")
    arguments = parser.parse_args()
    part, parts = arguments.part
    if not (files := sorted((arguments.folder / "predictions").glob(f"{arguments.only}.txt"))):
        parser.error(f"{arguments.folder} has no predictions/{arguments.only}.txt")
    logging.getLogger("sqlverdict").addFilter(lambda record: "the judge is down" not in record.getMessage())
    results = []
    for predictions in files:
        print(predictions.stem)
        pairs = read_pairs(arguments.folder, predictions)
        results.append(check(pairs[len(pairs) * (part - 1) // parts : len(pairs) * part // parts]))
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
