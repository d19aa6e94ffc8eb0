"""Cases and their outcomes: the words that every layer shares."""

from sqlverdict.cases.case import Case, Suite
from sqlverdict.cases.outcome import Basis, Outcome

__all__ = ["Basis", "Case", "Outcome", "Suite"]
