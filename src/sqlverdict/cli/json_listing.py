"""Print a JSON document whose list may be too long to hold."""

import sys
from collections.abc import Iterable, Mapping
from textwrap import indent

from sqlverdict.cli.terminal import _discard
from sqlverdict.storage.strict_json import to_json


def say_json_listing(fields: Mapping[str, object], name: str, items: Iterable[object]) -> None:
    """As `say_json` prints the fields, followed by the items under `name`."""
    try:
        print(to_json({**fields, name: []}, indent=2).removesuffix("]\n}"), end="")
        separator = ""
        for item in items:
            print(f"{separator}\n{indent(to_json(item, indent=2), '    ')}", end="")
            separator = ","
        print("\n  ]\n}" if separator else "]\n}", flush=True)
    except BrokenPipeError:
        _discard(sys.stdout.fileno())
