"""Where runs go when the user names no file."""

import re
from datetime import datetime
from itertools import count
from pathlib import Path

RUNS_FOLDER = Path(".sqlverdict", "runs")


def new_run_path(name: str) -> Path:
    """Claim a name such as `dev-20260131-142501.jsonl`, by creating the file empty."""
    plain_name = re.sub(r"[^\w-]+", "_", name)[:40]
    stem = f"{plain_name}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        path = RUNS_FOLDER / (f"{stem}.jsonl" if attempt == 1 else f"{stem}-{attempt}.jsonl")
        try:
            RUNS_FOLDER.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
        except OSError:
            if path.exists():
                continue
        break  # Any other error comes again, with its explanation, when the log is created.
    return path


def runs_newest_first() -> list[Path]:
    paths = (path for path in RUNS_FOLDER.glob("*.jsonl") if path.is_file())
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)
