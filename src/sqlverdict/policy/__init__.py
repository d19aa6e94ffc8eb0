"""An organisation's own rules for queries and their results."""

from sqlverdict.policy.model import Policy

__all__ = ["Policy"]
