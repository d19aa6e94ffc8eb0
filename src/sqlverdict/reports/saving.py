"""Put a report in a file, without ever leaving half of one or replacing a log."""

from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.files.replace import replacing
from sqlverdict.storage.log_reader import any_header


def save(report: bytes, path: Path) -> None:
    try:
        if path.exists() and not path.is_file():  # A pipe or device cannot be replaced. A folder fails here.
            path.write_bytes(report)
        else:
            _refuse_a_log(path)
            path.resolve().parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(report)
    except OSError as error:
        raise InputError(f"cannot write the report: {error.strerror or error}", path=path) from error


def _refuse_a_log(path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if any_header(file):
                raise InputError("this is a run log, and the report would replace it", path=path)
