"""Choose the log of a run: a new one, or the one to continue."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sqlverdict.errors import InputError
from sqlverdict.evals.header import changes
from sqlverdict.evals.run import RUN_FORMAT
from sqlverdict.storage.log_reader import LogFormat, Record, read_header
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.storage.run_folder import new_run_path, runs_newest_first

_SAME_FILES = ("suite", "candidates", "solver")


class LogKind(NamedTuple):
    """What differs between the log of a run and that of any other job which can be resumed."""

    format: LogFormat
    noun: str
    changes: Callable[[Record, Record], list[str]]
    """Names what differs between an earlier header and today's."""
    latest: Callable[[Record], Path | None]
    """The log to continue, when the user names none."""


def open_run_log(header: Record, out: Path | None, resume: bool, notice: Callable[[str], None]) -> LogWriter:
    kind = LogKind(RUN_FORMAT, "run", changes, _latest_run)
    return open_log(kind, Path(header["suite"]).stem, header, out=out, resume=resume, notice=notice)


def open_log(
    kind: LogKind, name: str, header: Record, *, out: Path | None, resume: bool, notice: Callable[[str], None]
) -> LogWriter:
    """`name` starts the file name of a new log, unless `out` is given."""
    if resume:
        earlier = out or kind.latest(header)
        if earlier and earlier.is_file() and earlier.stat().st_size:
            if changed := kind.changes(read_header(earlier, kind.format), header):
                raise InputError(
                    f"cannot resume, because this changed since the {kind.noun} began: {'; '.join(changed)}. "
                    f"Leave out --resume to start a new {kind.noun}",
                    path=earlier,
                )
            return LogWriter.reopen(earlier, kind.format)
        # Not an error, so that a job which may be restarted can always say --resume.
        notice(
            f"there is no {kind.noun} to resume, so this one starts from the first {kind.format.record_type}"
        )
    log = LogWriter.create(out or new_run_path(name), kind.format, header)
    if log.moved_aside:
        notice(f"the earlier {kind.noun} in {log.path} is now {log.moved_aside}")
    return log


def _latest_run(header: Record) -> Path | None:
    """The latest run that matches. Failing that, the latest of the same files, to say what changed."""
    near_miss = None
    for path in runs_newest_first():
        with suppress(InputError):
            earlier = read_header(path, RUN_FORMAT)
            if not changes(earlier, header):
                return path
            if near_miss is None and all(earlier.get(key) == header[key] for key in _SAME_FILES):
                near_miss = path
    return near_miss
