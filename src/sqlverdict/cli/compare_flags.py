"""The rule of comparison that `--compare` and the flags beside it ask for."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlverdict.errors import InputError

if TYPE_CHECKING:
    from sqlverdict.compare.rules import CompareOptions


def chosen_rule(mode: str, **changes: Any) -> str | CompareOptions:
    """A change that is None was not asked for."""
    from sqlverdict.compare.rules import rule_for

    named = rule_for(mode)
    given = {name: value for name, value in changes.items() if value is not None}
    if not given:
        return mode
    if named.is_benchmark:
        flag = "--" + next(iter(given)).replace("_", "-")
        raise InputError(f"{flag} cannot change --compare {mode}, which is that benchmark's own rule")
    return replace(named.options, **given)
