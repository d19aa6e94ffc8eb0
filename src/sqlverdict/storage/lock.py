"""One writer a file. The system releases the lock however the writer ends."""

import os
import sys
from pathlib import Path
from typing import IO

from sqlverdict.errors import InputError


class InUseError(InputError):
    """Another process is writing the file."""


def open_locked(path: Path) -> IO[bytes]:
    """Open a file to read and append, unbuffered. It is created if it is missing."""
    while True:
        file = path.open("a+b", buffering=0)
        if not _lock(file.fileno()):
            file.close()
            raise InUseError(
                "another run is writing this log. Wait for it, or choose another file", path=path
            )
        # The previous writer may have renamed or replaced the file before it let go.
        if path.exists() and os.path.samestat(os.fstat(file.fileno()), path.stat()):
            return file
        file.close()


def release_before_rename(file: IO[bytes]) -> None:
    """Windows cannot rename an open file. Elsewhere the lock is kept, which leaves no gap."""
    if sys.platform == "win32":
        file.close()


def _lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 2**31 - 2, os.SEEK_SET)  # Far from the start: locked bytes cannot be read.
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:
        pass  # Some network file systems have no locks. That is no reason to refuse a run.
    return True
