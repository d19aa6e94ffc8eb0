"""Reads [database, reference, sql] triples. An answer passes if sqlas finds that its output fully matches."""

import json
import logging
import sys
import time

from sqlas import execution_accuracy


def main() -> None:
    logging.disable(logging.WARNING)
    triples = json.load(sys.stdin)
    start = time.perf_counter()
    details = [execution_accuracy(sql, reference, path)[1] for path, reference, sql in triples]
    seconds = time.perf_counter() - start
    # Its score also counts wall time, so the two parts that do not are read instead.
    passes = [each.get("output_score") == 1 and each["count_match"] for each in details]
    json.dump({"seconds": seconds, "answers": passes}, sys.stdout)


if __name__ == "__main__":
    main()
