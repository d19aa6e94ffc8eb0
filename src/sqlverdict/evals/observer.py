"""Follow a run or a batch as it goes."""

import logging
from pathlib import Path

from sqlverdict.storage.log_reader import Record


class RunObserver:
    """Override these to follow a run. They are called on the thread that started it."""

    def started(self, path: Path, done: int, total: int) -> None:
        """The log is open, and `done` attempts are kept from the run that is resumed."""

    def graded(self, record: Record) -> None:
        """One more attempt is in the log."""

    def notice(self, message: str) -> None:
        """Something that the user should know. Each message comes once."""
        logging.getLogger("sqlverdict").warning(message)
