"""The pieces of a run's HTML, which the report and the web app both show."""

from collections.abc import Callable, Collection
from typing import Any

from markupsafe import Markup

from sqlverdict.cases import Case
from sqlverdict.evals.comparison import wording
from sqlverdict.evals.comparison.runs import Comparison
from sqlverdict.evals.run import GradedCase, Run
from sqlverdict.evals.spending import spending_of
from sqlverdict.evals.summary import recorded_cause, summarise
from sqlverdict.markup.rendering import environment
from sqlverdict.markup.text import bare_sql
from sqlverdict.metrics.results import shown
from sqlverdict.reports import overview, scores
from sqlverdict.reports.entries import query_of, reference_of

UrlMaker = Callable[[str, str], str | None]
_USAGE = {"Median latency": "{}", "Tokens in": "{} tokens in", "Tokens out": "{} tokens out", "Cost": "{}"}


def summary_html(
    run: Run, *, filter_url: UrlMaker | None = None, case_url: Callable[[str], str] | None = None
) -> Markup:
    """`filter_url(name, value)` is where the cases of an outcome, cause, category or database are listed."""
    summary = summarise(run)
    return render(
        "run_summary.html",
        summary=summary,
        unfinished=overview.unfinished(run),
        rates=overview.rates(summary),
        meanings=overview.OUTCOME_MEANINGS,
        spent=overview.spent(summary.spending),
        means=scores.means(run),
        settings=overview.settings(run),
        url=filter_url or _nowhere,
        case_url=case_url or _nowhere,
    )


def case_html(graded: GradedCase, *, with_headline: bool = True, said: Collection[str] = ()) -> Markup:
    """One attempt, with all its evidence. Facts of the case that the page has `said` are not repeated."""
    output, cause = graded.output, recorded_cause(graded)
    metadata = output.metadata if output else {}
    reply, candidate = str(metadata.get("reply") or graded.candidate), query_of(graded)
    reference, usage = reference_of(graded), overview.spent(spending_of([graded]))
    stored = graded.record.get("scores") or {}
    return render(
        "run_case.html",
        facts={name: text for name, text in case_facts(graded.case).items() if text not in said},
        verdict=graded.verdict.to_dict(),
        with_headline=with_headline,
        cause=cause and cause.label,
        candidate=candidate,
        reference=reference,
        other_references=[sql for sql in graded.case.references if bare_sql(sql) != bare_sql(reference)],
        texts={
            "The whole reply": reply if bare_sql(reply) != bare_sql(candidate) else None,
            "The solver's traceback": metadata.get("traceback"),
            "Traceback, for a bug report": graded.record.get("traceback"),
        },
        usage=", ".join(phrase.format(usage[name]) for name, phrase in _USAGE.items() if name in usage),
        issues=scores.issues(graded),
        scores={name: shown(value) for name, value in scores.measured(graded).items()},
        scores_verdict=stored.get("verdict"),
        not_measured=list(stored.get("not_measured", ())),
    )


def case_facts(case: Case) -> dict[str, str]:
    facts = {
        "Question": case.question,
        "Context": case.context,
        "Expected": case.expect,
        "Database": case.db_id,
        "Category": case.category,
        "Tags": ", ".join(case.tags),
        "Tables": ", ".join(case.tables),
    }
    return {name: str(value) for name, value in facts.items() if value}


def comparison_html(comparison: Comparison, *, case_url: UrlMaker | None = None) -> Markup:
    """`case_url(side, id)` is where a case of run "a" or "b" is shown."""
    rates = comparison.rates(strict=comparison.strict)
    return render(
        "run_comparison.html",
        comparison=comparison,
        names={"A": overview.run_name(comparison.a), "B": overview.run_name(comparison.b)},
        rates=rates,
        conclusion=rates and wording.conclusion(rates, comparison.strict),
        exclusions=wording.EXCLUSIONS,
        spent=[overview.spent(side) for side in comparison.spending],
        cause_of=recorded_cause,
        url=case_url or _nowhere,
    )


def render(template: str, **values: Any) -> Markup:
    return Markup(environment("sqlverdict.reports").get_template(template).render(values))


def _nowhere(*place: str) -> None:
    return None
