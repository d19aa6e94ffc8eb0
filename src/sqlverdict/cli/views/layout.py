"""The few shapes that all views are made of."""

from rich.table import Table
from rich.text import Text

from sqlverdict.cases import Outcome
from sqlverdict.cli.terminal import say, say_wrapped
from sqlverdict.markup.text import dollars

OUTCOME_STYLES = {
    Outcome.PASS: "green",
    Outcome.FRAGILE: "yellow",
    Outcome.FAIL: "red",
    Outcome.UNDECIDED: "magenta",
    Outcome.BROKEN: "cyan",
}


def heading(text: str) -> None:
    say()
    say(text, "bold")


def print_gate(passed: bool, reason: str) -> None:
    say()
    say_wrapped(f"Gate {'passed' if passed else 'failed'}: {reason}", "green" if passed else "red")


def plain_table(alignments: str, *titles: str) -> Table:
    """An indented table without lines. `alignments` has "<" or ">" for each column."""
    table = Table(box=None, show_header=bool(titles), header_style="dim", padding=(0, 0, 0, 2))
    for alignment, title in zip(alignments, titles or [""] * len(alignments), strict=True):
        # Folding loses nothing, and needs no ellipsis that the terminal may be unable to encode.
        table.add_column(title, justify="left" if alignment == "<" else "right", overflow="fold")
    return table


def outcome_text(outcome: Outcome) -> Text:
    return Text(outcome.value, OUTCOME_STYLES[outcome])


def usage_text(
    *,
    tokens_in: int | None = None,
    tokens_out: int | None = None,
    cost_usd: float | None = None,
    seconds: float | None = None,
) -> str:
    """Only what was measured."""
    parts = [
        tokens_in is not None and f"{tokens_in:,} tokens in",
        tokens_out is not None and f"{tokens_out:,} tokens out",
        cost_usd is not None and dollars(cost_usd),
        seconds is not None and f"{seconds:,.2f} s",
    ]
    return ", ".join(part for part in parts if part)
