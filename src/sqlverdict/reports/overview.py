"""What every format says of a run as a whole."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from sqlverdict.cases import Outcome
from sqlverdict.evals.run import Run
from sqlverdict.evals.spending import Spending
from sqlverdict.evals.statistics import Rate
from sqlverdict.evals.summary import Summary
from sqlverdict.markup.text import counted, dollars

OUTCOME_MEANINGS = {
    Outcome.PASS: "The expected answer, and no plausible witness.",
    Outcome.FRAGILE: "The same answer today, but a few plausible rows separate the two queries.",
    Outcome.FAIL: "A different answer, or none.",
    Outcome.UNDECIDED: "Could not be told. Counted as not passed.",
    Outcome.BROKEN: "The case or its reference does not work. Left out of every rate.",
}


def suite_name(run: Run) -> str:
    return _last_part(run.header["suite"])


def answered_by(run: Run) -> str | None:
    candidates = run.header.get("candidates")
    return (run.header.get("solver") or {}).get("name") or (candidates and _last_part(candidates))


def run_name(run: Run) -> str:
    return f"{run.path.name} ({source})" if (source := answered_by(run)) else run.path.name


def circumstances(run: Run) -> list[str]:
    """In sqlverdict's own words: no user's text is among them."""
    header = run.header
    return [
        counted(header["cases"], "case") + f" asked {run.repeat} times each" * (run.repeat > 1),
        *([] if header["search"] else ["no witness search"]),
        *([] if header.get("db") else ["schema only"]),
        *filter(None, [_started(run)]),
    ]


def settings(run: Run) -> dict[str, str | None]:
    header = run.header
    options = (f"{name} {value}" for name, value in header["compare"].items() if name != "name")
    return {
        "Run": run.path.name,
        "Answers": answered_by(run),
        "Database": header.get("db") and _last_part(header["db"]),
        "Schema": header.get("schema") and _last_part(header["schema"]),
        "Dialect": header.get("dialect"),
        "Comparison": f"{header['compare'].get('name')} ({', '.join(options)})",
        "Witness search": f"on, seed {header.get('seed')}" if header["search"] else "off",
        "Versions": ", ".join(f"{name} {number}" for name, number in header.get("versions", {}).items()),
        "Context": header.get("context"),
    }


def unfinished(run: Run) -> str | None:
    covered = f"{len(run.cases):,} of {counted(run.header['cases'] * run.repeat, 'answer')}"
    return None if run.finished else f"This run is not finished: the figures cover {covered}."


def rates(summary: Summary) -> dict[str, Rate | None]:
    found = {"Accuracy": summary.overall.accuracy, "Strict accuracy": summary.overall.strict_accuracy}
    if repeats := summary.repeats:
        found |= {f"pass@{repeats.k}": repeats.pass_at_k, "Pass every time": repeats.pass_every_time}
    return found


def spent(spending: Spending | None) -> dict[str, str]:
    """Only what was measured."""
    if spending is None:
        return {}
    partly = f" for the {spending.priced:,} with a price" * (0 < spending.priced < spending.calls)
    tokens = {"Tokens in": spending.prompt_tokens, "Tokens out": spending.completion_tokens}
    seconds = {"Median latency": spending.median_latency_seconds, "95% within": spending.p95_latency_seconds}
    return {
        "Calls": f"{spending.calls:,}" + f" ({spending.cached:,} from the cache)" * bool(spending.cached),
        **({} if spending.cost_usd is None else {"Cost": dollars(spending.cost_usd) + partly}),
        **{name: f"{value:,}" for name, value in tokens.items() if value is not None},
        **{name: f"{value:,.2f} s" for name, value in seconds.items() if value is not None},
    }


def _started(run: Run) -> str | None:
    with suppress(ValueError):
        return f"{datetime.fromisoformat(str(run.header.get('started'))).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return None


def _last_part(place: str) -> str:
    """A report is passed around, so it names no folder, host or account."""
    if address := re.match(r"([\w+]+)://[^/?]*([^?]*)", place):
        return f"{address[2].rsplit('/', 1)[-1]} ({address[1]})".strip()
    return re.split(r"[/\\]", place.rstrip("/\\"))[-1]
