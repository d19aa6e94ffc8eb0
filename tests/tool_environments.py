"""Environments for test tools whose pinned dependencies clash with the project's own."""

import fcntl
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[1] / ".tools"


def tool_environment(name, *requirements):
    """The `bin` folder of an environment that holds the requirements. It is built once and kept."""
    uv = shutil.which("uv", path=TOOLS / "bin") or shutil.which("uv")
    if uv is None:
        pytest.skip(f"uv is needed to install {name}: run make install")
    key = hashlib.sha256(repr((sys.version_info[:2], requirements)).encode()).hexdigest()[:8]
    folder = TOOLS / "environments" / f"{name}-{key}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two test processes may ask at once
        if not (folder / "ready").exists():
            _run(uv, "venv", "--clear", "--python", sys.executable, folder)
            _run(uv, "pip", "install", "--compile-bytecode", "--python", folder / "bin/python", *requirements)
            (folder / "ready").touch()
    return folder / "bin"


def _run(*command):
    done = subprocess.run([*command, "--no-config", "--quiet"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
