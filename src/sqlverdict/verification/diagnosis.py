"""A report as feedback for whatever wrote the SQL."""

from sqlverdict.verification.report import Report

Diagnosis = list[dict[str, str]]


def diagnosis_of(report: Report) -> Diagnosis:
    """Each has a check, a severity and a message, and where known the SQL, evidence and a suggestion."""
    found = []
    for flag in report.flags:
        edit = flag.repair or flag.suggestion
        entry = {
            "check": flag.check,
            "severity": str(flag.severity),
            "message": flag.message,
            "sql": flag.location.text if flag.location else None,
            "evidence": flag.evidence,
            "suggestion": edit.after_fragment if edit else None,
        }
        found.append({name: text for name, text in entry.items() if text is not None})
    return found
