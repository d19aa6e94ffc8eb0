"""Put a report in a file, without ever leaving half of one or replacing a log."""

import os
import shutil
from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.storage.log_reader import any_header


def save(report: bytes, path: Path) -> None:
    try:
        if path.exists() and not path.is_file():  # A pipe or device cannot be replaced. A folder fails here.
            path.write_bytes(report)
        else:
            _refuse_a_log(path)
            _replace(path.resolve(), report)
    except OSError as error:
        raise InputError(f"cannot write the report: {error.strerror or error}", path=path) from error


def _refuse_a_log(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if any_header(file):
                raise InputError("this is a run log, and the report would replace it", path=path)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".sqlverdict-report-{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
