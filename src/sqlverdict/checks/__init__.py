"""Checks of one query, with no reference. Each is a pure function from a Context to Flags."""
