"""`sqlverdict show`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from sqlverdict.cli.options import AsJson
from sqlverdict.cli.terminal import say_json


def show(
    path: Annotated[Path, Argument(metavar="RUN", help="A run log.")],
    case: Annotated[str | None, Argument(metavar="CASE", help="The id of a case to explain.")] = None,
    as_json: AsJson = False,
) -> None:
    """Sum up a run, or explain one of its cases."""
    from sqlverdict.cases import Outcome
    from sqlverdict.cli.views.cases import print_case, print_case_list, print_next_steps
    from sqlverdict.cli.views.summary import print_summary
    from sqlverdict.evals.run import load_run
    from sqlverdict.evals.summary import summarise

    run = load_run(path)
    if case is not None:
        if as_json:
            say_json(run.case(case).record)
        else:
            print_case(run.case(case))
        return
    others = [graded for graded in run.cases if graded.verdict.outcome is not Outcome.PASS]
    if as_json:
        listed = [{key: graded.record[key] for key in ("id", "outcome", "reason")} for graded in others]
        say_json({**summarise(run).to_dict(), "not_pass": listed})
        return
    print_summary(summarise(run), in_full=True)
    # The summary has the undecided and the broken, by reason.
    listed_cases = [graded for graded in others if graded.verdict.outcome in (Outcome.FRAGILE, Outcome.FAIL)]
    print_case_list("Fragile and failed cases", listed_cases)
    if others:
        print_next_steps(run, (listed_cases or others)[0], offer_list=False)
