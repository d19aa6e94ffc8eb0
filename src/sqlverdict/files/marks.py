"""Recognise database files cheaply, by what a commit changes and a copy does not."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# SQLite and DuckDB count their commits within these first bytes.
_HEADER_BYTES = 3 * 4096


def file_marks(targets: Iterable[str]) -> list[bytes]:
    """The size and the first bytes of each target that is a file."""
    already_open = _open_descriptors()
    marks = []
    for path in map(Path, targets):
        with suppress(OSError):
            status = path.stat()
            # Closing any descriptor of a file drops the locks of a connection that the caller has to it.
            if (descriptor := already_open.get((status.st_dev, status.st_ino))) is not None:
                start = os.pread(descriptor, _HEADER_BYTES, 0)
            else:
                with path.open("rb") as file:
                    start = file.read(_HEADER_BYTES)
            marks.append(b"%d:%b" % (status.st_size, start))
    return marks


def _open_descriptors() -> dict[tuple[int, int], int]:
    found = {}
    with suppress(OSError):
        for entry in Path("/dev/fd").iterdir():
            with suppress(OSError):
                status = os.fstat(int(entry.name))
                found[status.st_dev, status.st_ino] = int(entry.name)
    return found
