"""The rungs above the user's data: prove the two queries equal, or search for rows that separate them."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass, field

from sqlverdict.compare.rules import Rule
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.prove import is_provable, prove
from sqlverdict.equivalence.search.arena import REFERENCE, Arena, CannotSearchError, Party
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


def climb(
    reference: Party,
    candidate: Party,
    schema: Schema,
    profile: Profile | None,
    rule: Rule,
    *,
    seed: int,
    must_be_plausible: bool,
    have_run: bool,
    data_is_silent: bool = False,
    search: bool = True,
) -> Climb:
    """`have_run` if both queries are known to be valid. Otherwise they are tried on empty tables first."""
    enter_phase("search", _SECONDS_TO_PREPARE)
    try:
        return _climb(
            reference,
            candidate,
            schema,
            profile,
            rule,
            seed,
            must_be_plausible,
            have_run,
            data_is_silent,
            search,
        )
    except CannotSearchError as error:
        return Climb(obstacle=error)
    except (DatabaseUnavailableError, MemoryError):
        raise
    except Exception as error:  # a fault of ours is neither query's, and shows nothing about them
        return Climb(fault=f"{type(error).__name__}: {error}")


def _climb(
    reference: Party,
    candidate: Party,
    schema: Schema,
    profile: Profile | None,
    rule: Rule,
    seed: int,
    must_be_plausible: bool,
    have_run: bool,
    data_is_silent: bool,
    search: bool,
) -> Climb:
    if have_run and (proof := _proof(reference, candidate, schema, profile, rule)):
        return Climb(proof)
    broken: list[Constraint] = []
    if search and isinstance(profile, WarehouseProfile):
        schema, broken = profile.as_obeyed(reference.query, candidate.query)
        enter_phase("search", _SECONDS_TO_PREPARE)
    guess = None
    try:
        guess = None if profile else guess_types(schema, (reference.query, candidate.query))
        if guess and guess.named and must_be_plausible:  # a grade may not rest on a guess
            raise CannotSearchError(
                f"the schema gives {guess.named[0]} no type", REFERENCE, is_its_fault=False
            )
        searched = guess.schema if guess else schema
        arena = Arena(reference, candidate, searched, profile, data_is_silent=data_is_silent)
    except CannotSearchError as error:
        error.is_its_fault &= guess is None
        # A stand-in that cannot run a query shows nothing against it, as long as its names resolve.
        names = (resolve(party.query, schema) for party in (reference, candidate))
        is_open = (
            not have_run and not error.is_its_fault and all(found and not found.unresolved for found in names)
        )
        proof = _proof(reference, candidate, schema, profile, rule) if is_open else None
        return Climb(proof) if proof else Climb(obstacle=error)
    with closing(arena):
        obstacle = arena.obstacle()
        hunt = (
            Hunt(
                arena,
                rule,
                seed=seed,
                must_be_plausible=must_be_plausible,
                is_proved_on=lambda keyed: is_provable(candidate.query, reference.query, keyed, rule),
            )
            if search and obstacle is None
            else None
        )
        # With the arena already built, the first few databases cost less than a proof that fails.
        findings = hunt.run(at_most=_FIRST_DATABASES) if hunt and not have_run else Findings()
        if (
            not have_run
            and not findings.witness
            and (proof := _proof(reference, candidate, schema, profile, rule))
        ):
            return Climb(proof)
        if obstacle is not None:
            return Climb(obstacle=obstacle)
        if hunt is None:
            return Climb()
        findings = hunt.run()
        if profile:
            broken += profile.broken_constraints([table.table for table in arena.layout.tables])
    notes = [f"A declared key that this data breaks: {fact}." for fact in broken]
    if guess and guess.named:
        notes.append(f"The search guessed the types of {', '.join(guess.named)}.")
    return Climb(findings=findings, notes=tuple(notes))


def _proof(
    reference: Party, candidate: Party, schema: Schema, profile: Profile | None, rule: Rule
) -> Proof | None:
    if reference.query.dialect != candidate.query.dialect:
        return None
    if profile is None:
        return prove(candidate.query, reference.query, schema, rule)
    return prove(candidate.query, reference.query, schema, rule, trusts=profile.trusts)
