"""What the header of every log says of its writer."""

from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version

from sqlverdict.storage.log_reader import Record


def stamp(engine_versions: Mapping[str, str] | None = None) -> Record:
    ours = {name: version(name) for name in ("sqlverdict", "sqlglot")}
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {**ours, **(engine_versions or {})},
    }
