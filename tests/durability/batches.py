"""The commands that write a log, over the files of conftest.py."""

import json
from pathlib import Path

ROWS = 12
TABLE = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (2);"
_INPUTS = {"eval": ["cases.csv"], "check": ["--batch", "queries.csv"], "diff": ["--batch", "pairs.csv"]}
# Each command's field for its verdict, and the verdict that every row should get.
GOOD = {"eval": ("outcome", "pass"), "check": ("decision", "deliver"), "diff": ("verdict", "equivalent")}


def command_for(name, db):
    return [name, *_INPUTS[name], "--db", db, "--jobs", "1", "--out", "log.jsonl"]


def whole_lines():
    """The log's records, less a last one that was cut short."""
    return Path("log.jsonl").read_bytes().split(b"\n")[1:-1]


def verdicts(name):
    return [json.loads(line)[GOOD[name][0]] for line in whole_lines()]
