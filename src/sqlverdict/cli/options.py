"""Options that several commands share."""

from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run the jobs on this Dask cluster: tcp://HOST:PORT.")
]
