"""From `--key-env` and `--key-file` to an audit log's key."""

import os
from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.files.text import read_bytes


def audit_key(variable: str | None, file: Path | None) -> str | bytes | None:
    """Never the key itself: other users can read a command line."""
    if variable is not None and file is not None:
        raise InputError("give --key-env or --key-file, not both")
    if variable is not None and not os.environ.get(variable):
        # The name is not shown, in case it is the key.
        raise InputError("--key-env takes the name of an environment variable, and this one is not set")
    if file is not None:
        return read_bytes(file).removesuffix(b"\n").removesuffix(b"\r")
    return None if variable is None else os.environ[variable]
