"""Grade a suite of cases, keep the run, and sum it up."""
