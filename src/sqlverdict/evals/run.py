"""A run as it is stored, and as it is read back."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from sqlverdict.cases import Case
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import InputError
from sqlverdict.storage.log_reader import Line, LogFormat, Record, read_log

RUN_FORMAT = LogFormat(name="sqlverdict-eval", version=1, record_type="case")


@dataclass(frozen=True, kw_only=True, slots=True)
class GradedCase:
    case: Case
    candidate: str
    """As it was given. The verdict has the SQL that was found in it."""
    verdict: Verdict
    record: Record
    """The line of the log."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Run:
    path: Path
    header: Record
    cases: tuple[GradedCase, ...]

    @property
    def finished(self) -> bool:
        return bool(len(self.cases) >= self.header["cases"])

    def case(self, id: str) -> GradedCase:
        for graded in self.cases:
            if graded.case.id == id:
                return graded
        some = ", ".join(graded.case.id for graded in self.cases[:3])
        hint = f"Its first ids are {some}" if self.finished else "The run is not finished"
        raise InputError(f"there is no case {id!r}. {hint}", path=self.path)


def load_run(path: str | PathLike[str]) -> Run:
    path = Path(path)
    header, lines = read_log(path, RUN_FORMAT)
    for key, kind in {"suite": str, "cases": int, "compare": dict, "search": bool}.items():
        if not isinstance(header.get(key), kind):
            raise InputError(f"the header has no valid {key!r}", path=path, line=1)
    return Run(path=path, header=header, cases=tuple(_graded_case(line, path) for line in lines))


def case_fields(case: Case) -> Record:
    return {
        "id": case.id,
        "question": case.question,
        "db_id": case.db_id,
        "category": case.category,
        "tags": case.tags,
        "context": case.context,
        "references": case.references,
    }


def case_record(case: Case, candidate: str, verdict: Record) -> Record:
    # The outcome goes next to the id, where someone reading the file looks first.
    return {
        "id": case.id,
        "outcome": verdict["outcome"],
        **case_fields(case),
        "candidate": candidate,
        **verdict,
    }


def _graded_case(line: Line, path: Path) -> GradedCase:
    record = line.record
    try:
        case = Case(
            id=record["id"],
            question=record.get("question"),
            db_id=record.get("db_id"),
            category=record.get("category"),
            tags=tuple(record.get("tags", ())),
            context=record.get("context"),
            references=tuple(record.get("references", ())),
        )
        verdict = Verdict.from_dict(record)
        return GradedCase(case=case, candidate=record["candidate"], verdict=verdict, record=record)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        problem = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"this case cannot be read: {problem}", path=path, line=line.number) from error
