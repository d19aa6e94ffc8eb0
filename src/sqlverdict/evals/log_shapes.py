"""The kinds of values that readers of a run or a batch of diffs rely on. Other fields may hold anything."""

from sqlverdict.limits import MAX_REPEATS
from sqlverdict.solvers.base import USAGE_FIELDS
from sqlverdict.storage.shape import COUNT, TEXT_OR_NULL, Shape

_ATTEMPTS = range(1, MAX_REPEATS + 1)
_TABLE = {"name": str, "columns": [str], "rows": [list]}
_SAMPLE = ({**_TABLE, "count": (COUNT, None), "unpaired": (COUNT, None)}, None)
_WITNESS = {
    "tables": [_TABLE],
    "script": str,
    "dialect": str,
    "reference_result": _TABLE,
    "candidate_result": _TABLE,
    "needs": [str],
    "stand_in": TEXT_OR_NULL,
}
_EVIDENCE = {
    "reason": str,
    "witness": (_WITNESS, None),
    "proof": ({"keys": [str]}, None),
    "notes": [str],
    "traceback": TEXT_OR_NULL,
}
_RESULT_DIFF = {
    "summary": str,
    **{f"{kind}_columns": [str] for kind in ("expected", "actual", "differing")},
    **{f"{kind}_row_count": (COUNT, None) for kind in ("actual", "missing", "extra")},
    "expected_row_count": COUNT,
    "missing_rows": [list],
    "extra_rows": [list],
}
_HEADER = {
    "db": TEXT_OR_NULL,
    "schema": TEXT_OR_NULL,
    "compare": dict,
    "limits": dict,
    "versions": dict,
    "digests": dict,
}

RUN_HEADER: Shape = {
    **_HEADER,
    **dict.fromkeys(("candidates", "context", "dialect"), TEXT_OR_NULL),
    "suite": str,
    "cases": COUNT,
    "repeat": _ATTEMPTS,
    "search": bool,
    "solver": (dict, None),
}
CASE: Shape = {
    **_EVIDENCE,
    **dict.fromkeys(("question", "db_id", "category", "context", "sql", "reference"), TEXT_OR_NULL),
    **{name: [str] for name in ("tags", "references", "tables", "assumptions")},
    **dict.fromkeys(USAGE_FIELDS, (float, None)),
    "attempt": _ATTEMPTS,
    "candidate": str,
    "expect": ({"ordered": bool, "columns": list, "query": TEXT_OR_NULL}, None),
    "diff": (_RESULT_DIFF, None),
    "scores": ({"verdict": str, "details": dict, "not_measured": dict}, None),
}

DIFF_HEADER: Shape = {**_HEADER, "manifest": str}
PAIR: Shape = {
    **_EVIDENCE,
    **dict.fromkeys(("old_sql", "new_sql", "old_dialect", "new_dialect"), str),
    "executed": bool,
    "differences": [{"message": str, "details": {"old_result": _SAMPLE, "new_result": _SAMPLE}}],
}
