"""Load cases and predictions from files."""

from sqlverdict.evals.loaders.predictions import load_predictions
from sqlverdict.evals.loaders.suites import load_suite

__all__ = ["load_predictions", "load_suite"]
