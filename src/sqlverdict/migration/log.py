"""The log of a batch: a header with all that its verdicts depend on, then one report a line."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from sqlverdict.compare.rules import rule_for
from sqlverdict.errors import InputError
from sqlverdict.evals.log_shapes import DIFF_HEADER, PAIR
from sqlverdict.evals.resume import LogKind, open_log
from sqlverdict.evals.sources import Sources
from sqlverdict.files.marks import file_marks
from sqlverdict.migration.manifest import Pair
from sqlverdict.migration.setup import Setup
from sqlverdict.storage.header import stamp
from sqlverdict.storage.log_reader import LogFormat, Record, read_header
from sqlverdict.storage.log_writer import LogWriter
from sqlverdict.storage.run_folder import runs_newest_first
from sqlverdict.storage.strict_json import to_json

DIFF_FORMAT = LogFormat(
    name="sqlverdict-diff", version=1, record_type="pair", header_shape=DIFF_HEADER, record_shape=PAIR
)
_CONTENTS = {"db": "the database", "new_db": "the new database", "schema": "the schema"}


def pair_digest(pair: Pair) -> str:
    """Lets a resumed batch keep the pairs that were not edited."""
    return _digest(to_json(list(pair)).encode())


def open_diff_log(
    manifest: Path, setup: Setup, out: Path | None, resume: bool, notice: Callable[[str], None]
) -> LogWriter:
    kind = LogKind(DIFF_FORMAT, "batch", _changes, _latest_log)
    header = _header(manifest, setup)
    return open_log(kind, f"diff-{manifest.stem}", header, out=out, resume=resume, notice=notice)


def _header(manifest: Path, setup: Setup) -> Record:
    schema = setup.declared.schema_path
    return {
        **stamp(setup.old.versions | setup.new.versions),
        "manifest": str(manifest),
        "db": setup.old.label,
        "new_db": setup.new.label,
        "schema": schema and str(schema),
        "compare": rule_for(setup.compare).describe(),
        "sample_rows": setup.sample_rows,
        "seed": setup.seed,
        "limits": asdict(setup.limits),
        "digests": {
            "db": _database_digest(setup.old),
            "new_db": _database_digest(setup.new),
            "schema": schema and _digest(schema.read_bytes()),
        },
    }


def _changes(before: Record, now: Record) -> list[str]:
    """Limits may change: a pair that passed one is compared again anyway."""
    digests = before.get("digests", {})
    found = [name for key, name in _CONTENTS.items() if digests.get(key) != now["digests"][key]]
    if now["db"] == now["new_db"] and "the database" in found and "the new database" in found:
        found.remove("the new database")
    found += [key for key in ("compare", "sample_rows", "seed") if before.get(key) != now[key]]
    is_upgraded = before.get("versions", {}).get("sqlverdict") != now["versions"]["sqlverdict"]
    return found + ["the version of sqlverdict"] * is_upgraded


def _latest_log(header: Record) -> Path | None:
    for path in runs_newest_first():
        with suppress(InputError):
            if (
                Path(read_header(path, DIFF_FORMAT).get("manifest", "")).resolve()
                == Path(header["manifest"]).resolve()
            ):
                return path
    return None


def _database_digest(sources: Sources) -> str | None:
    marks = file_marks(sorted({targets[0] for targets in sources.targets.values()}))
    return sources.label and _digest(b"".join(marks) or to_json(sources.label).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
