"""From `--scores` and `--judge` to a scored run."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlverdict.errors import InputError

if TYPE_CHECKING:
    from sqlverdict.cases import Suite
    from sqlverdict.evals.run import Run
    from sqlverdict.evals.settings import Settings
    from sqlverdict.metrics.judge import Judge


def judge_named(model: str | None, scores: bool) -> Judge | None:
    """Its replies are kept, so that a resumed or regraded run does not pay for them again."""
    if model is None:
        return None
    if not scores:
        raise InputError("--judge needs --scores")
    from sqlverdict.llm import LiteLlm
    from sqlverdict.metrics.judge import Judge

    llm = LiteLlm(model)
    llm.check_name()
    return Judge(llm, cache=True)


def add_scores(
    run: Run, suite: Suite, db: str | None, schema: Path | None, settings: Settings, judge: Judge | None
) -> dict[str, Any] | None:
    """Score the run's cases in its log, and give the summary."""
    from sqlverdict.evals.scored.run_scores import score_run, summarise_run_scores
    from sqlverdict.evals.sources import find_sources

    return summarise_run_scores(score_run(run, find_sources(suite, db, schema, settings), settings, judge))
