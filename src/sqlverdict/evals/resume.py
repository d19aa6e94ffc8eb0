"""Choose the log of a run: a new one, or the one to continue."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlverdict.errors import InputError
from sqlverdict.evals.header import changes
from sqlverdict.evals.run import RUN_FORMAT
from sqlverdict.storage.log_reader import Record, read_header
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.storage.run_folder import new_run_path, runs_newest_first

_SAME_FILES = ("suite", "candidates", "solver")


def open_run_log(header: Record, out: Path | None, resume: bool, notice: Callable[[str], None]) -> LogWriter:
    if resume:
        earlier = out or _latest_run(header)
        if earlier and earlier.is_file() and earlier.stat().st_size:
            if changed := changes(read_header(earlier, RUN_FORMAT), header):
                raise InputError(
                    f"cannot resume, because this changed since the run began: {'; '.join(changed)}. "
                    "Leave out --resume to start a new run",
                    path=earlier,
                )
            return LogWriter.reopen(earlier, RUN_FORMAT)
        # Not an error, so that a job which may be restarted can always say --resume.
        notice("there is no run to resume, so this one starts from the first case")
    log = LogWriter.create(out or new_run_path(Path(header["suite"]).stem), RUN_FORMAT, header)
    if log.moved_aside:
        notice(f"the earlier run in {log.path} is now {log.moved_aside}")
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
