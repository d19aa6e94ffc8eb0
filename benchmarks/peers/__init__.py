"""Runs another tool on the same work, in an environment of its own under .tools."""

import json
import subprocess
import venv
from pathlib import Path
from typing import Any, NamedTuple

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parents[1] / ".tools" / "peers"
VERSIONS = {"evaldata": "0.9.0", "sqlas": "2.8.0", "sqlsure": "0.1.1"}


class PeerRun(NamedTuple):
    seconds: float
    answers: list[Any]


def run_peer(name: str, work: object) -> PeerRun:
    """Give the work, as JSON, to with_NAME.py. That script times its own loop, start-up aside."""
    command = [_python_with(name), HERE / f"with_{name}.py"]
    done = subprocess.run(command, input=json.dumps(work), text=True, stdout=subprocess.PIPE, check=True)
    return PeerRun(**json.loads(done.stdout))


def _python_with(name: str) -> Path:
    folder = ENVIRONMENTS / f"{name}-{VERSIONS[name]}"
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        venv.create(folder, with_pip=True, clear=True)
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([python, *install, f"{name}=={VERSIONS[name]}"], check=True)
        (folder / "ready").touch()
    return python
