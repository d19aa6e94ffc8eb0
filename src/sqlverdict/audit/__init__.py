"""A tamper-evident trail of what was verified, and of what was decided."""

from sqlverdict.audit.chain import ChainStatus
from sqlverdict.audit.log import AuditLog
from sqlverdict.audit.record import AuditRecord

__all__ = ["AuditLog", "AuditRecord", "ChainStatus"]
