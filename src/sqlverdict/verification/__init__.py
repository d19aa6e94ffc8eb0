"""Verify a query that has no reference: the report, the repair loop and the critic."""
