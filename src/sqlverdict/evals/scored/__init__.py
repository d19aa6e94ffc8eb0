"""The metrics of a whole run."""
