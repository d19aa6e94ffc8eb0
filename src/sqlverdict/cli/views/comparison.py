"""Two runs side by side."""

from collections.abc import Callable

from rich.text import Text

from sqlverdict.cli.terminal import draw, one_line, say, say_wrapped
from sqlverdict.cli.views.cases import print_next_steps
from sqlverdict.cli.views.layout import counted, heading, outcome_text, plain_table, usage_text
from sqlverdict.cli.views.summary import listed_ids, percent
from sqlverdict.evals.comparison.paired import CHANGES_NEEDED, Conclusion, PairedRates
from sqlverdict.evals.comparison.pairing import Exclusion, Pair
from sqlverdict.evals.comparison.runs import Comparison
from sqlverdict.evals.gate import GateResult
from sqlverdict.evals.run import Run
from sqlverdict.evals.spending import Spending
from sqlverdict.evals.summary import recorded_cause

_CASES_LISTED = 10
_EXCLUSIONS = {
    Exclusion.ONLY_IN_A: "Only in A.",
    Exclusion.ONLY_IN_B: "Only in B.",
    Exclusion.CHANGED: "The question or what is expected has changed. To compare, use eval --regrade A.",
    Exclusion.BROKEN: "Broken in A or B.",
    Exclusion.UNDECIDED: "Undecided in A or B. To try again, use eval --resume.",
}
_STYLES = {Conclusion.BETTER: "bold green", Conclusion.WORSE: "bold red"}


def print_comparison(comparison: Comparison, gate: GateResult | None) -> None:
    say(f"A: {_title(comparison.a)}")
    say(f"B: {_title(comparison.b)}")
    for note in comparison.notes:
        say_wrapped(note, "yellow")
    _print_rates(comparison)
    _print_left_out(comparison)
    _print_categories(comparison)
    _print_spending(*comparison.spending)
    regressed, fixed = (comparison.changed(for_the_better=way) for way in (False, True))
    _print_changes("Regressed", "why B does not pass", regressed, comparison)
    _print_changes("Fixed", "why A did not pass", fixed, comparison)
    if regressed:
        print_next_steps(comparison.b, regressed[0].b[0], offer_list=False)
    if gate:
        say()
        say_wrapped(
            f"Gate {'passed' if gate.passed else 'failed'}: {gate.reason}", "green" if gate.passed else "red"
        )


def _title(run: Run) -> str:
    source = (run.header.get("solver") or {}).get("name") or run.header.get("candidates")
    return f"{run.path} ({one_line(source)})" if source else str(run.path)


def _print_rates(comparison: Comparison) -> None:
    plain, strict = comparison.rates(strict=False), comparison.rates(strict=True)
    if plain is None or strict is None:
        heading("Nothing to compare: no case was decided in both runs.")
        return
    each = f", {comparison.attempts} answers each" * (comparison.attempts > 1)
    heading(f"{counted(len(comparison.pairs), 'case')} decided in both runs{each}")
    table = plain_table("<>>>>>", "", "A", "B", "points", "95% interval", "p")
    for name, rates in (("accuracy", plain), ("strict accuracy", strict)):
        interval = " to ".join(map(_points, rates.interval))
        change = Text(_points(rates.difference), "bold")
        table.add_row(name, percent(rates.a), percent(rates.b), change, interval, _p_value(rates.p_value))
    draw(table)
    say()
    rates = strict if comparison.strict else plain
    say_wrapped(_conclusion(rates, comparison.strict), _STYLES.get(rates.conclusion, "bold"))


def _conclusion(rates: PairedRates, strict: bool) -> str:
    counts = f"{rates.fixed:,} fixed, {rates.regressed:,} regressed" + " in strict accuracy" * strict
    test = "exact McNemar test" if rates.attempts == 1 else "exact sign-flip test"
    match rates.conclusion:
        case Conclusion.TOO_FEW_CASES:
            return f"{counts}: too few cases to tell. It takes at least {CHANGES_NEEDED} that change."
        case Conclusion.NO_SIGNIFICANT_DIFFERENCE:
            return f"{counts}: no significant difference ({test})."
        case _:
            return f"{counts}: B is significantly {rates.conclusion} ({test})."


def _print_left_out(comparison: Comparison) -> None:
    table = plain_table("><")
    for exclusion, pairs in comparison.left_out.items():
        if pairs:
            ids = listed_ids([pair.case.id for pair in pairs], in_full=False)
            table.add_row(
                counted(len(pairs), "case"), Text.assemble(_EXCLUSIONS[exclusion], (f" ({ids})", "dim"))
            )
    if table.row_count:
        heading("Left out")
        draw(table)


def _print_categories(comparison: Comparison) -> None:
    if len(groups := comparison.by_category) < 2:
        return
    table = plain_table("<>>>>>>", "category", "cases", "A", "B", "points", "fixed", "regressed")
    for name, rates in groups.items():
        figures = percent(rates.a), percent(rates.b), _points(rates.difference)
        table.add_row(
            one_line(name, 60) or "(none)",
            f"{len(rates.passes):,}",
            *figures,
            f"{rates.fixed:,}",
            f"{rates.regressed:,}",
        )
    heading(f"{'Strict accuracy' if comparison.strict else 'Accuracy'} by category")
    draw(table)


def _print_spending(*sides: Spending | None) -> None:
    def count(number: int | None) -> str:
        return "" if number is None else f"{number:,}"

    def cost(each: Spending) -> str:
        part = f" ({each.priced:,} of {counted(each.calls, 'call')})" * (0 < each.priced < each.calls)
        return usage_text(None, None, each.cost_usd, None) + part

    rows: dict[str, Callable[[Spending], str]] = {
        "cost": cost,
        "tokens in": lambda each: count(each.prompt_tokens),
        "tokens out": lambda each: count(each.completion_tokens),
        "median latency": lambda each: usage_text(None, None, None, each.median_latency_seconds),
        "95% within": lambda each: usage_text(None, None, None, each.p95_latency_seconds),
    }
    table = plain_table("<>>", "", "A", "B")
    for name, figure in rows.items():
        if any(cells := [figure(side) if side else "" for side in sides]):
            table.add_row(name, *(cell or "-" for cell in cells))
    if table.row_count:
        heading("Cost and latency")
        draw(table)


def _print_changes(title: str, what: str, pairs: list[Pair], comparison: Comparison) -> None:
    if not pairs:
        return
    attempts = comparison.attempts
    table = plain_table("<<<")
    for pair in pairs[:_CASES_LISTED]:
        failed = comparison.failed_attempt(pair)
        cause = recorded_cause(failed)
        label = Text(cause.label) if cause else outcome_text(failed.verdict.outcome)
        a, b = pair.passes(strict=comparison.strict)
        counts = f"Passed {a} of {attempts} in A, {b} in B. " * (attempts > 1)
        table.add_row(one_line(pair.case.id, 60), label, counts + one_line(failed.verdict.reason))
    part = f" ({_CASES_LISTED} of {len(pairs):,}; --json has all)" * (len(pairs) > _CASES_LISTED)
    heading(f"{title}, and {what}{part}")
    draw(table)


def _points(share: float) -> str:
    return f"{share * 100:+.1f}" if share else "0.0"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"
