"""Choose some of a suite's cases."""

import difflib
from collections.abc import Collection, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from sqlverdict.cases import Suite
from sqlverdict.errors import InputError


def select_cases(
    suite: Suite, *, ids: Sequence[str] = (), tags: Sequence[str] = (), skip_tags: Sequence[str] = ()
) -> Suite:
    """The cases with any of the ids, any of the tags and none of those to skip. Patterns take * and ?.

    One that matches nothing is an error, since a typo must not quietly shrink what a gate sees.
    """
    every_tag = {tag for case in suite.cases for tag in case.tags}
    chosen_ids = _matching(ids, {case.id for case in suite.cases}, "id", suite)
    wanted, skipped = (_matching(patterns, every_tag, "tag", suite) for patterns in (tags, skip_tags))
    cases = tuple(
        case
        for case in suite.cases
        if (not ids or case.id in chosen_ids)
        and (not tags or not wanted.isdisjoint(case.tags))
        and skipped.isdisjoint(case.tags)
    )
    if not cases:
        raise InputError("no case passes all of the filters", path=suite.path)
    return replace(suite, cases=cases)


def _matching(patterns: Sequence[str], names: Collection[str], kind: str, suite: Suite) -> set[str]:
    found: set[str] = set()
    for given in patterns:
        for pattern in [given] if given in names else map(str.strip, given.split(",")):
            matches = (
                {pattern} if pattern in names else {name for name in names if fnmatchcase(name, pattern)}
            )
            if not matches:
                hint = "".join(
                    f". Did you mean {near!r}?" for near in difflib.get_close_matches(pattern, names, n=1)
                )
                raise InputError(f"no case has the {kind} {pattern!r}{hint}", path=suite.path)
            found |= matches
    return found
