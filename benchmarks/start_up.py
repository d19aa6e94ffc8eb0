"""How long the command and the import take to start, against a bare Python.

python benchmarks/start_up.py
"""

import compileall
import subprocess
import sys
import time
from pathlib import Path

import sqlverdict

REPEATS = 20
STARTS = {
    "python -c pass": [sys.executable, "-c", "pass"],
    "import sqlverdict": [sys.executable, "-c", "import sqlverdict"],
    "sqlverdict --help": [Path(sys.executable).with_name("sqlverdict"), "--help"],
    "from sqlverdict import verify": [sys.executable, "-c", "from sqlverdict import verify"],
    "from sqlverdict import grade": [sys.executable, "-c", "from sqlverdict import grade"],
}


def seconds_for(command: list) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    compileall.compile_dir(Path(sqlverdict.__file__).parent, quiet=1)  # as an installer does
    rounds = [[seconds_for(command) for command in STARTS.values()] for _ in range(REPEATS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(STARTS, best, strict=True):
        print(f"{name:32}{seconds * 1000:6.0f} ms {seconds / best[0]:5.1f}x")


if __name__ == "__main__":
    main()
