"""Audit a suite itself, before any answer is graded against it."""
