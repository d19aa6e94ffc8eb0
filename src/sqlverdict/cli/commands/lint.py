"""`sqlverdict lint`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from sqlverdict.cli.exit_codes import ExitCode
from sqlverdict.cli.options import AsJson
from sqlverdict.cli.terminal import note, say_json
from sqlverdict.limits import DEFAULT_LIMITS, Limits


def lint(
    cases: Annotated[Path, Argument(metavar="CASES", help="A suite: YAML, JSON, JSONL, CSV, TSV or xlsx.")],
    db: Annotated[
        str | None, Option(metavar="TARGET", help="A URL, a file or a folder. Default: the suite's.")
    ] = None,
    schema: Annotated[
        Path | None, Option(metavar="FILE", help="DDL or tables.json. With no database, lint on this alone.")
    ] = None,
    dialect: Annotated[
        str | None, Option(metavar="NAME", help="The SQL dialect. Default: the database's.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="RULE", help="Do not report this rule. Repeat it, or use commas.")
    ] = None,
    in_full: Annotated[
        bool, Option("--all", help="List every finding, not the first few of each rule.")
    ] = False,
    jobs: Annotated[int | None, Option(metavar="N", help="Worker processes. Default: one a core.")] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="Time limit of one query.")
    ] = DEFAULT_LIMITS.timeout_seconds,
    max_rows: Annotated[int, Option(metavar="N", help="Row limit of one result.")] = DEFAULT_LIMITS.max_rows,
    memory_mb: Annotated[
        int, Option(metavar="N", help="Memory limit of one query.")
    ] = DEFAULT_LIMITS.memory_mb,
    as_json: AsJson = False,
) -> None:
    """Audit a suite's own references and stored answers. Exit with 1 if any needs review."""
    from sqlverdict.cli.views.lint import print_lint
    from sqlverdict.evals.lint.suite import lint_suite
    from sqlverdict.evals.loaders import load_suite
    from sqlverdict.evals.settings import Settings

    limits = Limits(timeout_seconds=timeout, max_rows=max_rows, memory_mb=memory_mb)
    report = lint_suite(
        load_suite(cases),
        db=db,
        schema=schema,
        settings=Settings(dialect=dialect, limits=limits),
        ignore=[name.strip() for given in ignore or () for name in given.split(",")],
        jobs=jobs,
    )
    for notice in report.notices:
        note(notice)
    if as_json:
        say_json(report.to_dict())
    else:
        print_lint(report, in_full=in_full)
    if report.errors:
        raise Exit(ExitCode.GATE_FAILED)
