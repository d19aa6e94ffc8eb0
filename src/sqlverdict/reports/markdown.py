"""A run as GitHub's Markdown, short enough for a comment on a pull request.

Users' text goes only into code spans and fences. Anywhere else, even escaped, GitHub would turn it into
links, mentions or emoji.
"""

import html
import re
from collections.abc import Iterable, Iterator

from sqlverdict.cases import Outcome
from sqlverdict.evals.comparison import wording
from sqlverdict.evals.comparison.runs import Comparison, compare_runs
from sqlverdict.evals.run import GradedCase, Run
from sqlverdict.evals.statistics import Rate
from sqlverdict.evals.summary import Summary, recorded_cause, summarise
from sqlverdict.markup.text import clipped, counted, one_line, p_value, percent, points, printable
from sqlverdict.reports import overview
from sqlverdict.reports.entries import Entry, entries, query_of, reference_of

_SECTION_BYTES = 22_000  # Two of them and the summary fit GitHub's 65,536 characters for a comment.
_CASES_LISTED = 10
_GROUPS_LISTED = 20
_REASONS_LISTED = 3


def report_markdown(run: Run, baseline: Run | None = None, *, strict: bool = False) -> str:
    comparison = compare_runs(baseline, run, strict=strict) if baseline else None
    listed, source = entries(run, comparison), overview.answered_by(run)
    about = [*([_code(source)] if source else []), *overview.circumstances(run)]
    about.append(f"{_code(run.header['compare'].get('name'))} comparison")
    blocks = [f"## sqlverdict: {_code(overview.suite_name(run))}", " · ".join(about)]
    if comparison:
        blocks += _comparison(comparison)
        blocks += _cases("Regressed", [entry for entry in listed if entry.change == "regressed"])
        blocks += _cases("Fixed", [entry for entry in listed if entry.change == "fixed"])
        blocks += ["### Run B on its own", *_summary(summarise(run))]
    else:
        blocks += _summary(summarise(run))
        for title, outcome in (("Failed", Outcome.FAIL), ("Fragile", Outcome.FRAGILE)):
            blocks += _cases(title, [entry for entry in listed if entry.shown.verdict.outcome is outcome])
    return "\n\n".join(blocks) + "\n"


def _summary(summary: Summary) -> Iterator[str]:
    if warning := overview.unfinished(summary.run):
        yield f"> {warning}"
    rates = ([name, *_rate(rate)] for name, rate in overview.rates(summary).items())
    yield _table(["", "Rate", "Passed", "95% interval"], rates)
    yield ", ".join(f"{summary.overall.counts[outcome]:,} {outcome}" for outcome in Outcome) + "."
    if spent := overview.spent(summary.spending):
        yield " · ".join(f"{name}: {value}" for name, value in spent.items())
    for outcome, reasons in summary.reasons.items():
        lines = [f"- {len(ids):,} {outcome}: {_code(reason, 200)}" for reason, ids in reasons.items()]
        if others := len(lines[_REASONS_LISTED:]):
            lines[_REASONS_LISTED:] = [f"- and {counted(others, 'other reason')}"]
        if lines:
            yield "\n".join(lines)
    if summary.by_cause:
        causes = ([cause.label, f"{len(ids):,}"] for cause, ids in summary.by_cause.items())
        yield _table(["Likeliest cause", "Failures"], causes)
    for kind, tallies in (("category", summary.by_category), ("database", summary.by_database)):
        if len(tallies) > 1:
            rows = (
                [_code(name) or "(none)", _rate(tally.accuracy)[0], _rate(tally.strict_accuracy)[0]]
                + [f"{tally.counts[outcome]:,}" for outcome in Outcome]
                for name, tally in list(tallies.items())[:_GROUPS_LISTED]
            )
            titles = [kind.capitalize(), "Accuracy", "Strict", *map(str.capitalize, Outcome)]
            part = f" ({_GROUPS_LISTED} of {len(tallies):,})" * (len(tallies) > _GROUPS_LISTED)
            yield _folded(f"By {kind}{part}", [_table(titles, rows)])


def _comparison(comparison: Comparison) -> Iterator[str]:
    runs = {"A": comparison.a, "B": comparison.b}
    yield "\n".join(f"- {name}: {_code(overview.run_name(run), 120)}" for name, run in runs.items())
    yield from (f"> {note}" for note in comparison.notes)
    plain, strict = comparison.rates(strict=False), comparison.rates(strict=True)
    if plain and strict:
        yield f"**{wording.conclusion(strict if comparison.strict else plain, comparison.strict)}**"
        rows = []
        for name, rates in (("Accuracy", plain), ("Strict accuracy", strict)):
            test = " to ".join(map(points, rates.interval)), p_value(rates.p_value)
            rows.append([name, percent(rates.a), percent(rates.b), points(rates.difference), *test])
        yield _table([counted(len(comparison.pairs), "case"), "A", "B", "Points", "95% interval", "p"], rows)
    else:
        yield "**Nothing to compare: no case was decided in both runs.**"
    for exclusion, pairs in comparison.left_out.items():
        if pairs:
            yield f"{counted(len(pairs), 'case')} left out. {wording.EXCLUSIONS[exclusion]}"


def _cases(title: str, listed: list[Entry]) -> list[str]:
    blocks, size = [], 0
    for block in map(_case, listed[:_CASES_LISTED]):
        if (size := size + len(block.encode())) > _SECTION_BYTES:
            break
        blocks.append(block)
    count = f"{len(blocks)} of {len(listed):,}" if len(blocks) < len(listed) else len(listed)
    return [f"### {title} ({count})", *blocks] if listed else []


def _case(entry: Entry) -> str:
    shown, before = entry.shown, entry.shown_before
    at_fault = before if before and entry.change == "fixed" else shown
    cause = recorded_cause(at_fault)
    why = "was " * (at_fault is before) + (cause.label if cause else at_fault.verdict.outcome)
    name = one_line(entry.case.id, 60) + f": {one_line(entry.case.question, 120)}" * bool(entry.case.question)
    queries = {"Reference": reference_of(shown)}
    queries |= (
        {"In A": query_of(before), "In B": query_of(shown)} if before else {"Candidate": query_of(shown)}
    )
    blocks = [f"{label}:\n{_fenced(sql, 'sql')}" for label, sql in queries.items() if sql.strip()]
    return _folded(f"<code>{html.escape(name)}</code> ({why})", [*blocks, _evidence(at_fault)])


def _evidence(graded: GradedCase) -> str:
    return _fenced(f"{graded.verdict.reason}\n\n{graded.verdict.evidence()}", "text", 2_500)


def _rate(rate: Rate | None) -> list[str]:
    if rate is None:
        return ["not measured", "", ""]
    return [
        percent(rate.value),
        f"{rate.passed:,} of {rate.total:,}",
        " to ".join(map(percent, rate.interval)),
    ]


def _table(titles: list[str], rows: Iterable[list[str]]) -> str:
    lines = [titles, ["---", *["--:"] * (len(titles) - 1)], *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _folded(summary: str, blocks: list[str]) -> str:
    return "\n\n".join([f"<details><summary>{summary}</summary>", *blocks, "</details>"])


def _code(text: object, width: int = 60) -> str:
    line = one_line(text, width)
    ticks = _ticks(line, 1)
    return line and (f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`")


def _fenced(text: str, language: str, limit: int = 1_200) -> str:
    body = clipped(printable(text.strip()), limit)
    ticks = _ticks(body, 3)
    return f"{ticks}{language}\n{body}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    """More of them than the text has in a row, so that it cannot close its own span."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
