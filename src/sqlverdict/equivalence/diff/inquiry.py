"""Weigh the evidence on two queries: the data, a proof, the search, and last their structure."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from sqlverdict.compare.rules import Rule
from sqlverdict.engines import Engine, connect
from sqlverdict.equivalence.diff.on_data import DoesNotRunError, Seen, compare_on_data
from sqlverdict.equivalence.diff.report import Difference
from sqlverdict.equivalence.diff.report import DifferenceKind as Kind
from sqlverdict.equivalence.diff.report import DifferenceSeverity as Severity
from sqlverdict.equivalence.diff.report import EquivalenceVerdict as Verdict
from sqlverdict.equivalence.diff.rulings import Ruling, failure, unfinished
from sqlverdict.equivalence.diff.side import Side, unlike_tables
from sqlverdict.equivalence.diff.structure import renames, structural_differences
from sqlverdict.equivalence.ladder import Climb, Ladder
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.prove import prove
from sqlverdict.equivalence.search.arena import Party
from sqlverdict.errors import QueryError, RejectedSqlError, Rejection
from sqlverdict.facts.profile import Profile
from sqlverdict.limits import DEFAULT_LIMITS, Limits
from sqlverdict.markup.text import counted
from sqlverdict.schema import Schema
from sqlverdict.workers.memory import outside_the_cap
from sqlverdict.workers.phase import enter_phase

_BUILT_IN_ENGINES = ("sqlite", "duckdb")
_SYNTAX_ERRORS = ("syntax error", "parser error", "incomplete input", "unrecognized token")


class Inquiry:
    def __init__(
        self,
        old: Side,
        new: Side,
        profile: Profile | None,
        rule: Rule,
        seed: int,
        sample_rows: int | None,
        limits: Limits,
    ) -> None:
        self._old, self._new, self._profile, self._rule = old, new, profile, rule
        self._seed, self._sample_rows, self._limits = seed, sample_rows, limits
        self._seen = Seen()
        self._notes: list[str] = []

    def rule(self) -> Ruling:
        old, new = self._old, self._new
        try:
            ruling = self._decide()
        except DoesNotRunError as error:
            ruling = failure(error)
            ruling.differences += self._structure()
        ruling.differences += renames(old.resolved, new.resolved) if old.resolved and new.resolved else []
        ruling.differences.sort(key=lambda difference: list(Severity).index(difference.severity))
        ruling.executed = self._seen.executed and old.engine is not None
        ruling.notes = (*self._seen.notes, *self._notes)
        return ruling

    def _decide(self) -> Ruling:
        old, new = self._old, self._new
        with self._engines() as engines:
            if engines:
                self._seen = compare_on_data(old, new, engines, self._rule, self._sample_rows)
        seen = self._seen
        if seen.difference:
            reason = "The results differ" + " on this data" * (old.engine is not None) + "."
            return Ruling(Verdict.NOT_EQUIVALENT, reason, [seen.difference, *self._structure()])
        if seen.agreeing_rows is not None and seen.as_written and self._one_run_shows_all():
            return Ruling(
                Verdict.EQUIVALENT,
                "Neither query reads a table, and their results are the same.",
                proof=Proof(),
            )
        if not seen.executed and not seen.obstacle and old.schema is None and (unread := self._unread()):
            return unread
        found = self._climb()
        if found.fault is not None:
            return unfinished(f"sqlverdict failed in its proof or search ({found.fault})")
        self._notes += found.notes
        if witness := found.findings.witness:
            size = sum(len(table.rows) for table in witness.tables)
            place = f"a database of {counted(size, 'row')}" if size else "an empty database"
            reason = (
                f"{self._agreement()}, but they differ on {place}."
                if seen.agreeing_rows
                else f"They differ on {place}."
            )
            return Ruling(Verdict.NOT_EQUIVALENT, reason, self._structure(), witness=witness)
        if seen.obstacle:
            ruling = unfinished(seen.obstacle)
            ruling.differences += self._structure()
            return ruling
        if found.proof:
            reason = "The same answer on every database" + " that obeys the keys" * bool(found.proof.keys)
            return Ruling(Verdict.EQUIVALENT, f"{reason}.", proof=found.proof)
        if found.findings.by_row_order:
            message = "one query leaves to the engine an order of rows that the other fixes with ORDER BY"
            differences = [Difference(Kind.ORDER, Severity.MAJOR, message), *self._structure()]
            reason = "The answers agree only if the engine happens to choose the right order."
            return Ruling(Verdict.LIKELY_NOT_EQUIVALENT, reason, differences)
        return self._unproved(found)

    def _unproved(self, found: Climb) -> Ruling:
        seen, databases = self._seen, found.findings.databases
        if obstacle := found.obstacle:
            side = self._old if obstacle.is_of_reference else self._new
            if not seen.executed:
                if (unread := self._unread()) is not None:
                    return unread
                if obstacle.is_its_fault:
                    raise DoesNotRunError(side.name, obstacle)
                if side.resolved and side.resolved.unresolved and not side.is_unpredictable:
                    name = side.resolved.unresolved[0].sql(side.query.dialect)
                    return unfinished(f"the {side.name} query could not be run: {name} matches no one column")
            cause = " ".join(str(obstacle).split()).rstrip(".")
            self._notes.append(
                f"No search was made, since the {side.name} query cannot be tried on generated rows: {cause}."
            )
        needs = (need.replace("the candidate's", "the new query's") for need in found.findings.needs)
        self._notes += [f"The answers agree while {need}." for need in needs]
        differences = self._structure()
        if databases or seen.agreeing_rows:
            tried = counted(databases, "generated database")
            reason = f"No witness in {tried}."
            if seen.agreeing_rows is not None:
                reason = self._agreement() + f", and no witness in {tried}" * bool(databases) + "."
            # A stand-in engine does not have every habit of the real one, so a trap stays a warning.
            is_real = seen.as_written or {self._old.query.dialect, self._new.query.dialect} <= {
                *_BUILT_IN_ENGINES
            }
            survived = [
                each
                if each.kind is Kind.DIALECT and not (is_real and databases)
                else replace(each, severity=Severity.MINOR)
                for each in differences
            ]
            return Ruling(Verdict.LIKELY_EQUIVALENT, reason, survived)
        why = "nothing could be run" if not seen.executed else "the data says nothing"
        if self._old.schema is None:
            self._notes.append("Give a database or a schema to have the queries run.")
        if differences or not (self._old.resolved and self._new.resolved):
            return Ruling(
                Verdict.LIKELY_NOT_EQUIVALENT, f"The queries differ in structure, and {why}.", differences
            )
        return Ruling(Verdict.LIKELY_EQUIVALENT, f"The queries have the same structure, but {why}.")

    def _climb(self) -> Climb:
        old, new, seen = self._old, self._new, self._seen
        if name := unlike_tables(old, new):
            self._notes.append(
                f"No proof or search was tried, since the two databases declare {name} differently."
            )
            return Climb()
        schema = old.schema
        if schema is None and old.reads_no_table and new.reads_no_table:
            schema = Schema(tables=(), dialect=old.query.dialect)
        if schema is None:
            enter_phase("search", DEFAULT_LIMITS.timeout_seconds)
            is_one_database = old.engine is new.engine
            return Climb(prove(new.query, old.query, None, self._rule) if is_one_database else None)
        return Ladder(
            reference=Party(old.query, old.engine),
            candidate=Party(new.query, new.engine),
            schema=schema,
            profile=self._profile,
            rule=self._rule,
            seed=self._seed,
            must_be_plausible=False,
            have_run=seen.as_written,
            data_is_silent=not seen.agreeing_rows,
            candidate_name="new query",
        ).climb()

    def _structure(self) -> list[Difference]:
        old, new = self._old.resolved, self._new.resolved
        if old is None or new is None:
            return []
        return structural_differences(old, new, by_position=self._rule.options.strict_column_order)

    def _agreement(self) -> str:
        rows = self._seen.agreeing_rows or 0
        if not rows:
            return "Both return no rows on this data"
        return (
            f"Same answer on this data ({'' if self._seen.is_whole else 'the first '}{counted(rows, 'row')})"
        )

    def _one_run_shows_all(self) -> bool:
        old, new = self._old, self._new
        keeps_order = (
            new.query.is_sorted
            or not self._rule.requires_order(old.query)
            or (self._seen.agreeing_rows or 0) < 2
        )
        return (
            keeps_order
            and not self._seen.notes
            and all(
                side.has_one_answer(may_call_users_functions=side.engine is not None) for side in (old, new)
            )
        )

    def _unread(self) -> Ruling | None:
        """The ruling if a query cannot be parsed. Only an engine can say for sure that it is not valid."""
        for side in (self._old, self._new):
            if side.resolved is None:
                dialect = side.query.dialect
                if dialect in _BUILT_IN_ENGINES:
                    with _empty_engine(dialect, self._limits) as engine:
                        try:
                            engine.explain(side.query)
                        except QueryError as error:
                            if any(sign in str(error).lower() for sign in _SYNTAX_ERRORS):
                                cause = RejectedSqlError(str(error), Rejection.NOT_SQL)
                                raise DoesNotRunError(side.name, cause) from None
                return unfinished(f"the {side.name} query could not be parsed as {dialect}", Kind.PARSE)
        return None

    @contextmanager
    def _engines(self) -> Iterator[tuple[Engine, Engine] | None]:
        """The user's; or for queries that need no table, empty ones of their dialects."""
        old, new = self._old, self._new
        if old.engine and new.engine:
            yield old.engine, new.engine
        elif all(side.query.dialect in _BUILT_IN_ENGINES and side.reads_no_table for side in (old, new)):
            with ExitStack() as stack:
                dialects = old.query.dialect, new.query.dialect
                engines = {
                    name: stack.enter_context(_empty_engine(name, self._limits)) for name in set(dialects)
                }
                yield engines[dialects[0]], engines[dialects[1]]
        else:
            yield None


@contextmanager
def _empty_engine(dialect: str, limits: Limits) -> Iterator[Engine]:
    if dialect == "sqlite":
        with closing(sqlite3.connect(":memory:")) as connection, connect(connection, limits=limits) as engine:
            yield engine
        return
    with outside_the_cap():
        from sqlverdict.engines.duckdb import EmptyDuckDBEngine

        engine = EmptyDuckDBEngine(limits)
    with engine:
        yield engine
