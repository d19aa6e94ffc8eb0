"""Options that several commands share."""

from typing import Annotated

from typer import Option

AsJson = Annotated[bool, Option("--json", help="Print only JSON on standard output.")]
