"""Solvers turn a case into a candidate."""

from sqlverdict.cases import EvalCase
from sqlverdict.solvers.base import CANNOT_ANSWER, Solver, SolverError, SolverOutput
from sqlverdict.solvers.callable import CallableSolver

__all__ = ["CANNOT_ANSWER", "CallableSolver", "EvalCase", "Solver", "SolverError", "SolverOutput"]
