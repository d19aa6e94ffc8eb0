"""Three tries, cheapest first: the same tokens, the same query as written, the same normal form."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from sqlverdict.compare.rule import Rule
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.prove.context import Context, NoProofError
from sqlverdict.equivalence.prove.goal import Goal
from sqlverdict.equivalence.prove.reading.relations import read_query
from sqlverdict.equivalence.prove.reading.text import have_same_tokens, is_random
from sqlverdict.errors import QueryError
from sqlverdict.facts.declared import Constraint
from sqlverdict.schema import Schema
from sqlverdict.sql.query import Query

_MAX_DISTRUSTED = 4
_MAX_MINIMISED = 16


def prove(
    candidate: Query,
    reference: Query,
    schema: Schema | None,
    rule: Rule,
    *,
    trusts: Callable[[Constraint], bool] = lambda _: True,
) -> Proof | None:
    """A proof that the candidate's valid answers are the reference's under the rule, or None.

    Both queries must be valid. `trusts` is asked once at most for a constraint, and only when a proof
    that uses it has been found.
    """
    if _is_beyond_proof(candidate, reference, schema):
        return None
    if have_same_tokens(candidate, reference):
        return Proof()
    try:
        readings = read_query(candidate, schema), read_query(reference, schema)
        goal = Goal(*readings, rule, needs_order=rule.requires_order(reference))
        if goal.holds_as_written(Context(reference.dialect, schema)):
            return Proof()
    except (NoProofError, QueryError, RecursionError):
        return None
    if any(reading.is_rigid for reading in readings):
        return None
    keys = _Search(goal, reference.dialect, schema).needed_keys(cache(trusts))
    return None if keys is None else Proof(keys=tuple(sorted(map(str, keys))))


def is_provable(candidate: Query, reference: Query, schema: Schema, rule: Rule) -> bool:
    """Cheaper than `prove`, since it takes every key on trust and does not ask which were needed."""
    if _is_beyond_proof(candidate, reference, schema):
        return False
    try:
        readings = read_query(candidate, schema), read_query(reference, schema)
        goal = Goal(*readings, rule, needs_order=rule.requires_order(reference))
        return not any(reading.is_rigid for reading in readings) and goal.holds_in_normal_form(
            Context(reference.dialect, schema, lambda _: True)
        )
    except (NoProofError, QueryError, RecursionError):
        return False


def _is_beyond_proof(candidate: Query, reference: Query, schema: Schema | None) -> bool:
    return (
        candidate.dialect != reference.dialect or is_random(candidate, schema) or is_random(reference, schema)
    )


class _Search:
    """Finds few constraints that suffice."""

    def __init__(self, goal: Goal, dialect: str, schema: Schema | None) -> None:
        self._goal, self._dialect, self._schema = goal, dialect, schema

    def needed_keys(self, trusts: Callable[[Constraint], bool]) -> list[Constraint] | None:
        if self._attempt(lambda _: False) is not None:
            return []
        broken: list[Constraint] = []
        while self._schema is not None and len(broken) <= _MAX_DISTRUSTED:
            used = self._attempt(lambda constraint: constraint not in broken)
            if used is None:
                break
            used = self._minimised(used)
            distrusted = next((constraint for constraint in used if not trusts(constraint)), None)
            if distrusted is None:
                return used
            broken.append(distrusted)
        return None

    def _minimised(self, used: list[Constraint]) -> list[Constraint]:
        for constraint in used[:_MAX_MINIMISED]:
            if constraint in used and len(used) > 1:
                used = self._attempt((set(used) - {constraint}).__contains__) or used
        return used

    def _attempt(self, allows: Callable[[Constraint], bool]) -> list[Constraint] | None:
        """The constraints used, if the normal forms agree."""
        context = Context(self._dialect, self._schema, allows)
        try:
            return context.used if self._goal.holds_in_normal_form(context) else None
        except (NoProofError, RecursionError):
            return None
