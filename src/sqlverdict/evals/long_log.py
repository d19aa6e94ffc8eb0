"""Write and read a log of any length in level memory."""

import os
from collections.abc import Hashable, Iterable
from itertools import chain, pairwise
from pathlib import Path
from typing import IO, Any, cast

from sqlverdict.files.spill import SpillDict, SpillList
from sqlverdict.storage.log_reader import Line, LogFormat, Record, _opened, parse_header, parse_lines
from sqlverdict.storage.log_writer import LogWriter, _explaining_errors


class LongLogWriter(LogWriter):
    """Keeps its index of the records on disk, once there are many."""

    def __init__(self, path: Path, format: LogFormat, file: IO[bytes]) -> None:
        super().__init__(path, format, file)
        self._spans = cast(Any, SpillDict())

    def finish(self, keys: Iterable[Hashable]) -> None:
        spans = SpillList(
            chain([(0, self._header_end)], (self._spans[key] for key in keys), self._other_spans)
        )
        with _explaining_errors(self.path), self._file:
            if spans[-1][1] == self._size and all(end == start for (_, end), (start, _) in pairwise(spans)):
                os.fsync(self._file.fileno())
            else:
                self._replace_with(cast(Any, spans))


def read_long_log(path: Path, format: LogFormat) -> tuple[Record, Iterable[Line]]:
    """As `read_log`."""
    with _opened(path) as file:
        header = parse_header(file, path, format)
        lines = (
            line for line in parse_lines(file, path, format) if line.record["type"] == format.record_type
        )
        return header, SpillDict((format.key(line.record), line) for line in lines).values()
