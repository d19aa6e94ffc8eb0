"""Line predictions up with cases. One that slips by a row makes every later verdict wrong."""

import re
import unicodedata
from pathlib import Path

from sqlverdict.cases import Case, Suite
from sqlverdict.errors import InputError
from sqlverdict.files.columns import shown
from sqlverdict.files.records import Record, ids_of


def by_position(
    records: list[Record], path: Path, suite: Suite, *, blanks_may_be_spacing: bool
) -> list[Record]:
    """A blank is an empty prediction, unless every case has its prediction without it.

    Blanks between predictions are spacing only in a format with another way to write an empty one.
    """
    wanted = len(suite.cases)
    filled = [record for record in records if not record.is_blank]
    last = max((index + 1 for index, record in enumerate(records) if not record.is_blank), default=0)
    if wanted in (len(records), last):
        return records[:wanted]
    if blanks_may_be_spacing and len(filled) == wanted:
        return filled
    counted = records[:last] if last > wanted else records
    problem = _counts(len(counted), suite)
    if blanks := [record for record in counted if record.is_blank]:
        problem += f", counting {len(blanks):,} blank as empty (the first is {blanks[0].place})"
    raise InputError(f"{problem}. Give one for each case, in the same order", path=path)


def by_id(records: list[Record], path: Path, suite: Suite) -> list[Record]:
    found = dict(zip(ids_of(records) or [], records, strict=True))
    known = {case.id for case in suite.cases}
    for case in suite.cases:
        if case.is_inline and case.expect:  # It asks nothing, so no system has an answer to it.
            found.setdefault(case.id, Record(suite.path, case.line or 1, {"prediction": case.sql}))
    if found.keys() == known:
        return [found[case.id] for case in suite.cases]
    problems = [_counts(len(records), suite)]
    if missing := [case.id for case in suite.cases if case.id not in found]:
        problems.append(f"no prediction has the id {_some(missing)}")
    if unknown := [key for key in found if key not in known]:
        problems.append(f"no case has the id {_some(unknown)}, first on {found[unknown[0]].place}")
    raise InputError("; ".join(problems), path=path)


def by_key(records: list[Record], path: Path, suite: Suite) -> list[Record]:
    """The keys of BIRD's format are positions in some files and question ids in others."""
    found = dict(zip(ids_of(records) or [], records, strict=True))
    ids = [case.id for case in suite.cases]
    positions = [str(index) for index in range(len(ids))]
    if ids == positions or found.keys() != set(positions):
        return by_id(records, path, suite)
    readings = [[found[key] for key in keys] for keys in (positions, ids) if found.keys() == set(keys)]
    fitting = [reading for reading in readings if not any(map(_contradiction, reading, suite.cases))]
    if len(fitting) > 1:
        raise InputError(
            f"the keys could be positions or ids, and {suite.path.name} is not in the order of its ids. "
            'Sort the cases by id, or write the predictions as records with "id" and "prediction"',
            path=path,
        )
    return (fitting or readings)[0]


def check_agreement(records: list[Record], suite: Suite) -> None:
    for record, case in zip(records, suite.cases, strict=True):
        if problem := _contradiction(record, case):
            raise record.error(f"{problem}. The predictions are shifted, or belong to other cases")


def _contradiction(record: Record, case: Case) -> str | None:
    for name, expected in (("db_id", case.db_id), ("question", case.question)):
        given = record.text(name)
        if given and expected and given != expected and _gist(given) != _gist(expected):
            return f"the {name} is {shown(given)}, but case {shown(case.id)} has {shown(expected)}"
    return None


def _gist(text: str) -> str:
    """Without the case, spacing and punctuation that a pipeline may have changed."""
    return re.sub(r"[^\w<>=]+", "", unicodedata.normalize("NFKC", text).casefold())


def _counts(predictions: int, suite: Suite) -> str:
    cases = len(suite.cases)
    return (
        f"it has {predictions} prediction{'s' * (predictions != 1)} "
        f"and {suite.path.name} has {cases} case{'s' * (cases != 1)}"
    )


def _some(ids: list[str]) -> str:
    return ", ".join(map(shown, ids[:3])) + (f" or {len(ids) - 3} more" if len(ids) > 3 else "")
