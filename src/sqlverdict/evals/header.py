"""The first line of a run: everything that its verdicts depend on."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict

from sqlverdict.cases import Suite
from sqlverdict.compare.rules import rule_for
from sqlverdict.evals.answers import Answers
from sqlverdict.evals.run import case_fields
from sqlverdict.evals.settings import Settings
from sqlverdict.evals.sources import Sources
from sqlverdict.files.marks import file_marks
from sqlverdict.storage.header import stamp
from sqlverdict.storage.log_reader import Record
from sqlverdict.storage.strict_json import to_json

_CONTENTS = {
    "cases": "the cases",
    "candidates": "the predictions",
    "db": "the database",
    "schema": "the schema",
}


def build_header(
    suite: Suite, answers: Answers, provenance: Record, sources: Sources, settings: Settings
) -> Record:
    limits = sources.engine.limits if sources.engine else settings.limits
    return {
        **stamp(sources.versions),
        "suite": str(suite.path),
        "cases": len(suite.cases),
        **json.loads(to_json(provenance)),  # As it reads back, which is what a resumed run is held against.
        "context": suite.context,
        "db": sources.label,
        "schema": sources.schema_path and str(sources.schema_path),
        "dialect": settings.dialect,
        "compare": rule_for(settings.compare).describe(),
        "search": settings.search,
        "seed": settings.seed,
        "limits": asdict(limits),
        "digests": {
            "cases": _digest(to_json([case_fields(case), case.sql]).encode() for case in suite.cases),
            "candidates": _digest(
                to_json(output and output.output).encode() for _, output in answers.values()
            ),
            "db": sources.label and _digest(_database_marks(sources)),
            "schema": sources.schema_path and _digest([sources.schema_path.read_bytes()]),
        },
    }


def changes(before: Record, now: Record) -> list[str]:
    """Name what differs between two headers, of all that could change a verdict. Paths could not."""
    digests = before.get("digests", {})
    found = [name for key, name in _CONTENTS.items() if digests.get(key) != now["digests"][key]]
    if before.get("context") != now["context"]:
        found.append("the suite's context")
    old = _settings(before)
    for name, value in _settings(now).items():
        if old.get(name) != value:
            found.append(f"{name} (was {to_json(old.get(name))}, now {to_json(value)})")
    return found


def _settings(header: Record) -> Record:
    rule = header.get("compare", {})
    return {
        "compare": rule,
        **{key: header.get(key) for key in ("search", "seed", "dialect", "solver", "repeat")},
        **header.get("limits", {}),
        "the version of sqlverdict": header.get("versions", {}).get("sqlverdict"),
    }


def _database_marks(sources: Sources) -> list[bytes]:
    # Of a server we know only the address.
    return file_marks(sources.every_target()) or [to_json(sources.label).encode()]


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(b"%d:%b" % (len(part), part))
    return digest.hexdigest()
