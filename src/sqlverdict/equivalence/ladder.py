"""The rungs above the user's data: prove the two queries equal, or search for rows that separate them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from statistics import mode

from sqlverdict.compare.rules import Rule
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.prove import is_provable, prove
from sqlverdict.equivalence.search.arena import CANDIDATE, REFERENCE, Arena, CannotSearchError, Party
from sqlverdict.equivalence.search.guessing import guess_types
from sqlverdict.equivalence.search.hunt import Findings, Hunt
from sqlverdict.errors import DatabaseUnavailableError
from sqlverdict.facts.declared import Constraint
from sqlverdict.facts.profile import Profile
from sqlverdict.facts.unenforced import WarehouseProfile
from sqlverdict.names.resolve import resolve
from sqlverdict.schema import Schema
from sqlverdict.workers.phase import enter_phase

_SECONDS_TO_PREPARE = 60.0
_FIRST_DATABASES = 8


@dataclass(frozen=True, slots=True)
class Climb:
    """A proof, the findings of a search, or the obstacle to one."""

    proof: Proof | None = None
    findings: Findings = field(default_factory=Findings)
    obstacle: CannotSearchError | None = None
    notes: tuple[str, ...] = ()
    fault: str | None = None
    """An unexpected error in the prover or the search."""


@dataclass(kw_only=True, slots=True)
class Ladder:
    reference: Party
    candidate: Party
    schema: Schema
    profile: Profile | None
    rule: Rule
    seed: int
    must_be_plausible: bool
    have_run: bool
    """Both queries are known to be valid. Otherwise they are tried on empty tables first."""
    data_is_silent: bool
    search: bool = True
    candidate_name: str = "candidate"
    """What notes call it."""

    def climb(self) -> Climb:
        enter_phase("search", _SECONDS_TO_PREPARE)
        try:
            return self._climb()
        except CannotSearchError as error:
            return Climb(obstacle=error)
        except (DatabaseUnavailableError, MemoryError):
            raise
        except Exception as error:  # a fault of ours is neither query's, and shows nothing about them
            return Climb(fault=f"{type(error).__name__}: {error}")

    def _climb(self) -> Climb:
        if self.have_run and (proof := self._proof()):
            return Climb(proof)
        queries = self.reference.query, self.candidate.query
        broken: list[Constraint] = []
        if self.search and isinstance(self.profile, WarehouseProfile):
            self.schema, broken = self.profile.as_obeyed(*queries)
            enter_phase("search", _SECONDS_TO_PREPARE)
        guess = None
        try:
            guess = None if self.profile else guess_types(self.schema, queries)
            if guess and guess.named and self.must_be_plausible:  # a grade may not rest on a guess
                raise CannotSearchError(
                    f"the schema gives {guess.named[0]} no type", REFERENCE, is_its_fault=False
                )
            searched = guess.schema if guess else self.schema
            arena = Arena(
                self.reference, self.candidate, searched, self.profile, data_is_silent=self.data_is_silent
            )
        except CannotSearchError as error:
            error.is_its_fault &= guess is None
            return self._without_arena(error)
        with closing(arena):
            return self._in_arena(arena, broken, guess.named if guess else ())

    def _without_arena(self, error: CannotSearchError) -> Climb:
        # A stand-in that cannot run a query shows nothing against it, as long as its names resolve.
        names = (resolve(party.query, self.schema) for party in (self.reference, self.candidate))
        is_open = (
            not self.have_run
            and not error.is_its_fault
            and all(found and not found.unresolved for found in names)
        )
        proof = self._proof() if is_open else None
        return Climb(proof) if proof else Climb(obstacle=error)

    def _in_arena(self, arena: Arena, broken: list[Constraint], guessed: Sequence[str]) -> Climb:
        obstacle = arena.obstacle()
        hunt = self._hunt(arena) if self.search and obstacle is None else None
        if not self.have_run:
            # With the arena already built, the first few databases cost less than a proof that fails.
            is_separated = hunt and hunt.run(at_most=_FIRST_DATABASES).witness
            if not is_separated and (proof := self._proof()):
                return Climb(proof)
        if hunt is None:
            return Climb(obstacle=obstacle)
        findings = hunt.run()
        if findings.says_nothing:
            party = mode(failure.party for failure in findings.failures)
            usual = next(failure for failure in findings.failures if failure.party == party)
            return Climb(
                obstacle=CannotSearchError(f"it fails on most of them ({usual})", party, is_its_fault=False)
            )
        if self.profile:
            broken += self.profile.broken_constraints([table.table for table in arena.layout.tables])
        notes = [f"A declared key that this data breaks: {fact}." for fact in broken]
        if guessed:
            notes.append(f"The search guessed the types of {', '.join(guessed)}.")
        # A stand-in may stop where the real engine carries on.
        failure = next((each for each in findings.failures if each.party == CANDIDATE), None)
        if failure and not findings.witness and not arena.venues[CANDIDATE].is_stand_in:
            notes.append(f"The {self.candidate_name} alone fails on some generated rows: {failure}.")
        return Climb(findings=findings, notes=tuple(notes))

    def _hunt(self, arena: Arena) -> Hunt:
        queries = self.candidate.query, self.reference.query
        return Hunt(
            arena,
            self.rule,
            seed=self.seed,
            must_be_plausible=self.must_be_plausible,
            is_proved_on=lambda keyed: is_provable(*queries, keyed, self.rule),
        )

    def _proof(self) -> Proof | None:
        candidate, reference = self.candidate.query, self.reference.query
        if self.profile is None:
            return prove(candidate, reference, self.schema, self.rule)
        return prove(candidate, reference, self.schema, self.rule, trusts=self.profile.trusts)
