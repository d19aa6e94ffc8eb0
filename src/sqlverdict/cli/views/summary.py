"""The summary of a run."""

from pathlib import Path

from rich.text import Text

from sqlverdict.cases import Outcome
from sqlverdict.cli.terminal import draw, say, say_wrapped
from sqlverdict.cli.views.layout import OUTCOME_STYLES, heading, plain_table, usage_text
from sqlverdict.evals.causes import FailureCause
from sqlverdict.evals.repeats import Repeats
from sqlverdict.evals.spending import Spending
from sqlverdict.evals.statistics import Rate
from sqlverdict.evals.summary import Summary, Tally
from sqlverdict.markup.text import counted, one_line, percent

_NOT_MEASURED = "not measured"
_MAX_GROUPS = 25
_MAX_REASONS = 5
_MAX_IDS = 3
_REASON_HEADINGS = {
    Outcome.UNDECIDED: "Undecided: counted as not passed, and tried again by --resume",
    Outcome.BROKEN: "Broken: left out of every rate",
}


def print_summary(summary: Summary, *, in_full: bool) -> None:
    run, header = summary.run, summary.run.header
    facts = [
        counted(header["cases"], "case") + f" asked {run.repeat} times each" * (run.repeat > 1),
        f"{header['compare'].get('name')} comparison",
        *([] if header["search"] else ["no witness search"]),
        *([] if header.get("db") else ["schema only"]),
    ]
    say_wrapped(f"{Path(header['suite']).name}: {', '.join(facts)}", "bold")
    if not run.finished:
        say_wrapped(f"Not finished: these figures cover {counted(len(run.cases), 'answer')}.", "yellow")
    print_accuracy(summary.overall, summary.repeats)
    if summary.spending:
        _print_spending((header.get("solver") or {}).get("name"), summary.spending)
    if summary.repeats:
        _print_flaky(summary.repeats, None if in_full else _MAX_GROUPS)
    _print_causes(summary.by_cause, in_full)
    _print_groups("category", summary.by_category, None if in_full else _MAX_GROUPS)
    _print_groups("database", summary.by_database, None if in_full else _MAX_GROUPS)
    for outcome, groups in summary.reasons.items():
        _print_reasons(_REASON_HEADINGS[outcome], groups, in_full)


def print_accuracy(tally: Tally, repeats: Repeats | None = None) -> None:
    table = plain_table("<><<")
    rates = {"accuracy": tally.accuracy, "strict accuracy": tally.strict_accuracy}
    if repeats:
        rates |= {f"pass@{repeats.k}": repeats.pass_at_k, "pass every time": repeats.pass_every_time}
    for name, rate in rates.items():
        if rate is None:
            table.add_row(name, _NOT_MEASURED)
        else:
            low, high = map(percent, rate.interval)
            share = f"{rate.passed:,} of {rate.total:,}"
            interval = Text(f"95% interval {low} to {high}", "dim")
            table.add_row(name, Text(percent(rate.value), "bold"), share, interval)
    say()
    draw(table)
    say()
    counts = (
        Text(f"{tally.counts[outcome]:,} {outcome}", style if tally.counts[outcome] else "dim")
        for outcome, style in OUTCOME_STYLES.items()
    )
    draw(Text("  ") + Text(", ").join(counts))


def _print_spending(solver: str | None, spending: Spending) -> None:
    calls = counted(spending.calls, "call") + f" ({spending.cached:,} from the cache)" * bool(spending.cached)
    used = usage_text(
        tokens_in=spending.prompt_tokens, tokens_out=spending.completion_tokens, cost_usd=spending.cost_usd
    )
    if 0 < spending.priced < spending.calls:
        used += f" for the {spending.priced:,} with a price"
    table = plain_table("<")
    table.add_row(", ".join(filter(None, (calls, used))))
    if (median := spending.median_latency_seconds) is not None:
        table.add_row(
            f"{median:,.2f} s a call at the median, 95% within {spending.p95_latency_seconds:,.2f} s"
        )
    heading(f"Solver {one_line(solver)}")
    draw(table)


def _print_flaky(repeats: Repeats, limit: int | None) -> None:
    if not repeats.flaky:
        return
    table = plain_table("<<")
    for id, passed in list(repeats.flaky.items())[:limit]:
        table.add_row(one_line(id, 60), f"passed {passed} of {repeats.k}")
    part = "" if table.row_count == len(repeats.flaky) else f" ({limit} of {len(repeats.flaky):,})"
    heading(f"Flaky: the solver is right only sometimes{part}")
    draw(table)


def _print_causes(groups: dict[FailureCause, list[str]], in_full: bool) -> None:
    if not groups:
        return
    table = plain_table("<><")
    for cause, ids in groups.items():
        table.add_row(
            cause.label, f"{len(ids):,}", Text(listed_ids(list(dict.fromkeys(ids)), in_full), "dim")
        )
    heading("Failures by likeliest cause")
    draw(table)


def listed_ids(ids: list[str], in_full: bool) -> str:
    return ", ".join(map(one_line, ids if in_full or len(ids) <= _MAX_IDS else [*ids[:_MAX_IDS], "..."]))


def _print_groups(kind: str, groups: dict[str, Tally], limit: int | None) -> None:
    if len(groups) < 2:
        return
    unit = "answers" if any(tally.repeat > 1 for tally in groups.values()) else "cases"
    table = plain_table("<>>>>>", kind, unit, "accuracy", "strict", "undecided", "broken")
    for name, tally in list(groups.items())[:limit]:
        table.add_row(
            one_line(name, 60) or "(none)",
            f"{tally.counts.total():,}",
            _cell(tally.accuracy),
            _cell(tally.strict_accuracy),
            f"{tally.counts[Outcome.UNDECIDED]:,}",
            f"{tally.counts[Outcome.BROKEN]:,}",
        )
    heading(f"By {kind}" if table.row_count == len(groups) else f"By {kind} ({limit} of {len(groups):,})")
    draw(table)


def _print_reasons(title: str, groups: dict[str, list[str]], in_full: bool) -> None:
    if not groups:
        return
    table = plain_table("><")
    shown = list(groups.items())[: None if in_full else _MAX_REASONS]
    for reason, ids in shown:
        listed = listed_ids(ids, in_full)
        table.add_row(
            counted(len(ids), "case"), Text.assemble(one_line(reason, 400), (f" ({listed})", "dim"))
        )
    if others := sum(map(len, list(groups.values())[len(shown) :])):
        table.add_row(counted(others, "case"), "Other reasons.")
    heading(title)
    draw(table)


def _cell(rate: Rate | None) -> str:
    return "-" if rate is None else percent(rate.value)
