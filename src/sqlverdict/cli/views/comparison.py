"""Two runs side by side."""

from collections.abc import Callable

from rich.text import Text

from sqlverdict.cli.terminal import draw, say, say_wrapped
from sqlverdict.cli.views.cases import print_next_steps
from sqlverdict.cli.views.layout import heading, outcome_text, plain_table, print_gate, usage_text
from sqlverdict.cli.views.summary import listed_ids
from sqlverdict.evals.comparison.paired import Conclusion
from sqlverdict.evals.comparison.pairing import Pair
from sqlverdict.evals.comparison.runs import Comparison
from sqlverdict.evals.comparison.wording import EXCLUSIONS, conclusion
from sqlverdict.evals.gate import GateResult
from sqlverdict.evals.run import Run
from sqlverdict.evals.spending import Spending
from sqlverdict.evals.summary import recorded_cause
from sqlverdict.markup.text import counted, one_line, p_value, percent, points

_CASES_LISTED = 10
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
        print_gate(gate.passed, gate.reason)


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
        interval = " to ".join(map(points, rates.interval))
        change = Text(points(rates.difference), "bold")
        table.add_row(name, percent(rates.a), percent(rates.b), change, interval, p_value(rates.p_value))
    draw(table)
    say()
    rates = strict if comparison.strict else plain
    say_wrapped(conclusion(rates, comparison.strict), _STYLES.get(rates.conclusion, "bold"))


def _print_left_out(comparison: Comparison) -> None:
    table = plain_table("><")
    for exclusion, pairs in comparison.left_out.items():
        if pairs:
            ids = listed_ids([pair.case.id for pair in pairs], in_full=False)
            table.add_row(
                counted(len(pairs), "case"), Text.assemble(EXCLUSIONS[exclusion], (f" ({ids})", "dim"))
            )
    if table.row_count:
        heading("Left out")
        draw(table)


def _print_categories(comparison: Comparison) -> None:
    if len(groups := comparison.by_category) < 2:
        return
    table = plain_table("<>>>>>>", "category", "cases", "A", "B", "points", "fixed", "regressed")
    for name, rates in groups.items():
        figures = percent(rates.a), percent(rates.b), points(rates.difference)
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
        return usage_text(cost_usd=each.cost_usd) + part

    rows: dict[str, Callable[[Spending], str]] = {
        "cost": cost,
        "tokens in": lambda each: count(each.prompt_tokens),
        "tokens out": lambda each: count(each.completion_tokens),
        "median latency": lambda each: usage_text(seconds=each.median_latency_seconds),
        "95% within": lambda each: usage_text(seconds=each.p95_latency_seconds),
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
