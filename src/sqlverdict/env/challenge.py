"""The last test of a query that is right on all of a task's data: a proof, or else harder data."""

import re
from contextlib import closing
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import pairwise
from threading import get_ident

from sqlverdict.compare.rules import rule_for
from sqlverdict.env.search import Probe, Search
from sqlverdict.env.stress_trials import StressTrials
from sqlverdict.env.task import Recipe, Task
from sqlverdict.equivalence.prove import prove
from sqlverdict.equivalence.search.arena import CANDIDATE, REFERENCE, Arena, CannotSearchError, Party
from sqlverdict.errors import QueryLimitError
from sqlverdict.facts.profile import Profile
from sqlverdict.names.resolve import resolve
from sqlverdict.names.scopes import Resolved
from sqlverdict.schema import Schema
from sqlverdict.sql.dialects import quote_name
from sqlverdict.sql.query import Query

# Making a database costs ten times as much as running a query on it. So those that are aimed at the
# reference are made once, and only the few that are aimed at the candidate are made for each query.
_KEPT_DATABASES = 160
_FRESH_DATABASES = 32
_NO_LIMIT = re.compile(r"\s*LIMIT\s*-\s*1(\s+OFFSET\s+\d+)?\s*", re.IGNORECASE)


class Objection(StrEnum):
    """Why a query that is right on the visible rows is not correct. None tells anything of other rows."""

    DIFFERS = "It is right on the visible data, but not on other data that the schema allows."
    OWN_LIMIT = "It is right on the visible data, but its LIMIT could drop rows that the objective asks for."
    UNTESTABLE = "It is right on the visible data, but cannot be tested on other data. Use plainer SQL."


class Challenger:
    """One reference, ready for any number of candidates and seeds."""

    def __init__(self, task: Task, reference: Query, schema: Schema, profile: Profile | None) -> None:
        """With a `profile`, only plausible rows count; without one, all that the schema allows."""
        self.reference, self._schema, self._observed, self._task = reference, schema, profile, task
        # Files get no stress databases, since their schemas do not declare all that holds.
        self._stress = (
            StressTrials(task.database, reference, task.required_columns)
            if isinstance(task.database, Recipe)
            else None
        )
        # A sandbox can be used only by the thread that made it.
        self._kept_for = lru_cache(maxsize=4)(lambda thread: self._databases_to_keep())

    def challenge(self, candidate: Query, seed: int, *, data_is_silent: bool) -> Objection | None:
        reference, profile = self.reference, self._profile
        trusts = profile.trusts if profile else lambda _: True
        if candidate.sql == reference.sql:
            return None
        candidate = _without_index_hints(candidate)
        if prove(candidate, reference, self._schema, rule_for("default"), trusts=trusts):
            return None
        # Generated tables are too small to show what a generous LIMIT drops.
        if not _limits_of(candidate) <= _limits_of(reference) | {1}:
            return Objection.OWN_LIMIT
        try:
            if self._stress and self._stress.refute(candidate):
                return Objection.DIFFERS
        except QueryLimitError:
            return Objection.UNTESTABLE
        if (resolved := resolve(candidate, self._schema)) is None:
            return Objection.UNTESTABLE
        kept = self._kept_for(get_ident()) if self._reads_no_more_tables(resolved) else None
        if kept and kept[0].refutes(candidate, kept[1]):
            return Objection.DIFFERS
        try:
            arena = self._arena(candidate, data_is_silent)
        except CannotSearchError:
            return Objection.UNTESTABLE
        with closing(arena):
            search = self._search(arena)
            probes = (
                search.probes([CANDIDATE], seed, _FRESH_DATABASES)
                if kept
                else search.probes([REFERENCE, CANDIDATE], seed, _KEPT_DATABASES + _FRESH_DATABASES)
            )
            return Objection.DIFFERS if search.refutes(candidate, probes) else None

    @cached_property
    def _profile(self) -> Profile | None:
        """What was observed, unless that alone settles the answer: then a constant would pass as correct."""
        if self._observed is None:
            return None
        party = Party(self.reference)
        try:
            arena = Arena(party, party, self._schema, self._observed, data_is_silent=True)
        except CannotSearchError:
            return self._observed
        with closing(arena):
            return self._observed if self._search(arena).answer_varies(_KEPT_DATABASES) else None

    def _reads_no_more_tables(self, candidate: Resolved) -> bool:
        reference = resolve(self.reference, self._schema)
        if reference is None or not reference.tables or candidate.views or candidate.unknown_tables:
            return False
        return set(candidate.tables) <= set(reference.tables)

    def _databases_to_keep(self) -> tuple[Search, list[Probe]] | None:
        """Databases with every column of the reference's tables, since a candidate may read any."""
        resolved = resolve(self.reference, self._schema)
        assert resolved is not None
        tables = ", ".join(quote_name(table.name, "sqlite") for table in resolved.tables)
        try:
            arena = self._arena(Query(f"SELECT * FROM {tables}", "sqlite"), data_is_silent=True)
        except CannotSearchError:
            return None
        search = self._search(arena)
        if search.depends_on_row_order:  # only an arena with the candidate in it can reorder rows for both
            return None
        return search, list(search.probes([REFERENCE], 0, _KEPT_DATABASES))

    def _arena(self, other: Query, data_is_silent: bool) -> Arena:
        parties = Party(self.reference), Party(other)
        return Arena(*parties, self._schema, self._profile, data_is_silent=data_is_silent)

    def _search(self, arena: Arena) -> Search:
        return Search(arena, self._task.required_columns, is_lenient=self._observed is not None)


def _limits_of(query: Query) -> set[int | None]:
    cuts = (block.cut for block in query.blocks if block.cut)
    return {cut.count for cut in cuts if not _NO_LIMIT.fullmatch(query.text, cut.start, cut.end)}


def _without_index_hints(query: Query) -> Query:
    """The search's tables have no indexes to name."""
    pairs = zip(query.words, pairwise(query.tokens), strict=False)
    hints = [(hint.start, name.end + 1, "") for word, (hint, name) in pairs if word == "INDEXED BY"]
    return Query(query.edited(hints), "sqlite") if hints else query
