"""Read-only access to databases, behind one contract."""

from sqlverdict.engines.base import Engine, Plan, Result, Row

__all__ = ["Engine", "Plan", "Result", "Row"]
