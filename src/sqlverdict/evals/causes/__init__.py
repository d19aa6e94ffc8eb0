"""Why an answer failed: one cause for each failure, so that a run shows where the gaps are."""

from sqlverdict.evals.causes.diagnose import cause_of
from sqlverdict.evals.causes.kinds import FailureCause

__all__ = ["FailureCause", "cause_of"]
