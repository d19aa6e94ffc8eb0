"""Hold a candidate against its reference, and climb the ladder until a rung decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlverdict.cases import Basis, Outcome
from sqlverdict.compare.rules import CompareOptions, Rule, rule_for
from sqlverdict.equivalence.observe import CannotTellError, Observer
from sqlverdict.equivalence.proof import Proof
from sqlverdict.equivalence.setting import Setting, open_setting
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import (
    ComparisonLimitError,
    DatabaseUnavailableError,
    InputError,
    QueryError,
    QueryLimitError,
    RejectedSqlError,
    Rejection,
    as_sentence,
)
from sqlverdict.limits import Limits
from sqlverdict.markup.text import counted
from sqlverdict.schema import Schema
from sqlverdict.sql.extract import extract_sql
from sqlverdict.sql.query import Query

if TYPE_CHECKING:
    from sqlverdict.equivalence.ladder import Climb

_BEST_FIRST = (Outcome.PASS, Outcome.FRAGILE, Outcome.UNDECIDED, Outcome.FAIL, Outcome.BROKEN)


def grade(
    sql: str,
    reference: str | Sequence[str],
    *,
    db: Any = None,
    schema: Schema | str | None = None,
    dialect: str | None = None,
    compare: str | CompareOptions = "default",
    search: bool = True,
    seed: int = 0,
    limits: Limits | None = None,
) -> Verdict:
    """Does `sql` give the same answer as `reference`?

    `sql` may be a model's whole reply. Of several references, any one is a right answer.
    `db` is anything that `connect` takes, and `schema` a Schema or DDL text; one of them is needed.
    `limits` applies when `db` is opened here, since an Engine has its own.

    Bad SQL and a lost database are outcomes. Only unusable arguments raise, with InputError.
    """
    rule = rule_for(compare)
    references = [reference] if isinstance(reference, str) else reference
    if not isinstance(sql, str):
        raise InputError(f"sql must be a string, not {type(sql).__name__}")
    if not isinstance(references, Sequence) or not all(isinstance(text, str) for text in references):
        raise InputError("reference must be a string or a list of strings")
    if db is None and schema is None:
        raise InputError("grade needs a database (db=) or a schema (schema=)")
    if not references:
        return Verdict(outcome=Outcome.BROKEN, reason="The case has no reference.", sql=sql)
    try:
        with open_setting(db, schema, dialect, limits) as setting:
            grader = _Grader(sql, setting, rule, search, seed)
            return _best(grader, references)
    except DatabaseUnavailableError as error:
        reason = f"The database is unavailable: {error}"
        return Verdict(outcome=Outcome.UNDECIDED, reason=reason, sql=sql, reference=references[0])


def _best(grader: _Grader, references: Sequence[str]) -> Verdict:
    verdicts = []
    for text in references:
        verdicts.append(grader.against(text))
        if verdicts[-1].outcome is Outcome.PASS:
            break
    best = min(verdicts, key=lambda verdict: _BEST_FIRST.index(verdict.outcome))
    left_out = [
        f"Reference {number} was left out. {verdict.reason}"
        for number, verdict in enumerate(verdicts, 1)
        if verdict.outcome is Outcome.BROKEN and verdict is not best
    ]
    return replace(best, notes=(*best.notes, *left_out)) if left_out else best


class _NoSqlError(QueryError):
    """The reply holds no query."""


class _Grader:
    def __init__(self, reply: str, setting: Setting, rule: Rule, search: bool, seed: int) -> None:
        self._sql, self._setting, self._rule, self._search, self._seed = reply, setting, rule, search, seed
        self._reference = ""

    def against(self, reference_text: str) -> Verdict:
        self._reference = reference_text
        setting, rule = self._setting, self._rule
        try:
            reference = Query(
                rule.prepare(reference_text, setting.dialect, is_candidate=False), setting.dialect
            )
            observer = Observer(setting.engine, reference, rule) if setting.engine else None
        except QueryLimitError as error:
            return self._verdict(Outcome.UNDECIDED, None, f"The reference passed a limit: {error}")
        except QueryError as error:
            return self._verdict(Outcome.BROKEN, None, f"The reference does not run: {error}")

        try:
            candidate = self._candidate(reference)
            observation = observer.observe(candidate) if observer else None
        except QueryError as error:
            if (
                observer is None
                and (unrun := self._without_data(reference, reference)).outcome is Outcome.BROKEN
            ):
                return unrun
            return self._verdict(Outcome.FAIL, Basis.OBSERVED, candidate_failure(error))
        except (CannotTellError, ComparisonLimitError) as error:
            return self._verdict(Outcome.UNDECIDED, None, f"Could not tell: {error}")
        except MemoryError:
            return self._verdict(Outcome.UNDECIDED, None, "Could not tell: the comparison ran out of memory")

        if observer is None or observation is None:
            return self._without_data(reference, candidate)
        if observation.diff is not None:
            reason = f"Different answer: {observation.diff.summary}"
            return self._verdict(Outcome.FAIL, Basis.OBSERVED, reason, diff=observation.diff)
        return self._beyond_the_data(
            reference, candidate, len(observer.expected.rows), observation.assumptions
        )

    def _beyond_the_data(
        self, reference: Query, candidate: Query, rows: int, assumptions: tuple[str, ...]
    ) -> Verdict:
        seen = (
            f"Same answer on this data ({counted(rows, 'row')})"
            if rows
            else "Both return no rows on this data"
        )
        observed = self._verdict(
            Outcome.PASS,
            Basis.OBSERVED,
            seen if rows else f"{seen}, which says little",
            assumptions=assumptions,
        )
        if not self._search:
            return observed
        if candidate.sql == reference.sql:
            return self._verdict(Outcome.PASS, Basis.PROVED, "The same query as the reference", proof=Proof())
        found = self._climb(reference, candidate, have_run=True, data_is_silent=not rows)
        verdict = self._from_climb(found, seen, Outcome.FRAGILE if rows else Outcome.FAIL) if found else None
        if verdict is None:
            return replace(observed, notes=(f"No search was made: {_obstacle(found)}.",))
        return replace(verdict, assumptions=(*assumptions, *verdict.assumptions))

    def _without_data(self, reference: Query, candidate: Query) -> Verdict:
        found = self._climb(reference, candidate, have_run=False, data_is_silent=True)
        if found and found.obstacle and found.obstacle.is_its_fault:
            if found.obstacle.is_of_reference:
                return self._verdict(Outcome.BROKEN, None, f"The reference does not run: {found.obstacle}")
            return self._verdict(Outcome.FAIL, Basis.TESTED, f"The candidate does not run: {found.obstacle}")
        verdict = self._from_climb(found, "", Outcome.FAIL) if found else None
        reason = _obstacle(found) if self._search else "there is no proof, and the search is off"
        return (
            verdict
            if verdict is not None
            else self._verdict(Outcome.UNDECIDED, None, f"Could not tell: {reason}")
        )

    def _climb(
        self, reference: Query, candidate: Query, *, have_run: bool, data_is_silent: bool
    ) -> Climb | None:
        # Imported here, so that a run without search never loads them.
        from sqlverdict.equivalence.ladder import Ladder
        from sqlverdict.equivalence.search.arena import Party

        setting = self._setting
        schema = setting.schema()
        if schema is None:
            return None
        return Ladder(
            reference=Party(reference, setting.engine),
            candidate=Party(candidate, setting.engine),
            schema=schema,
            profile=setting.profile(),
            rule=self._rule,
            seed=self._seed,
            must_be_plausible=True,
            have_run=have_run,
            data_is_silent=data_is_silent,
            search=self._search,
        ).climb()

    def _from_climb(self, found: Climb, seen: str, if_separated: Outcome) -> Verdict | None:
        """None if neither a proof nor a search came to anything."""
        if found.fault is not None:
            reason = f"Could not tell: sqlverdict failed in its proof or search ({found.fault})"
            return self._verdict(Outcome.UNDECIDED, None, reason, notes=(f"{seen}.",) if seen else ())
        if found.proof is not None:
            reason = "The same answer on every database" + " that obeys the keys" * bool(found.proof.keys)
            return self._verdict(Outcome.PASS, Basis.PROVED, reason, proof=found.proof)
        findings = found.findings
        if witness := findings.witness or findings.by_row_order:
            size = sum(len(table.rows) for table in witness.tables)
            rows = f"a database of {counted(size, 'row')}" if size else "empty tables"
            reason = (
                f"{seen}, but they differ on {rows}" if self._setting.engine else f"They differ on {rows}"
            )
            reason += (
                ", because a missing ORDER BY leaves the answer to the engine" * witness.depends_on_row_order
            )
            return self._verdict(if_separated, Basis.TESTED, reason, witness=witness, notes=found.notes)
        if not findings.databases:
            return None
        tried = counted(findings.databases, "generated database")
        reason = (
            f"{seen}, and no plausible witness in {tried}"
            if self._setting.engine
            else f"No plausible witness in {tried}"
        )
        assumptions = tuple(f"holds while {need}" for need in findings.needs)
        return self._verdict(
            Outcome.PASS,
            Basis.TESTED,
            reason,
            assumptions=assumptions,
            witness=findings.excused,
            notes=found.notes,
        )

    def _candidate(self, reference: Query) -> Query:
        dialect = self._setting.dialect
        text = self._rule.prepare(self._sql, dialect, is_candidate=True)
        if text == reference.text:
            return reference
        if self._rule.is_benchmark:
            return Query(text, dialect)
        extracted = extract_sql(text, dialect=dialect)
        if extracted.sql is None:
            raise _NoSqlError(
                "the reply declines to answer" if extracted.refused else "the reply holds no SQL"
            )
        self._sql = extracted.sql
        return Query(extracted.sql, dialect)

    def _verdict(self, outcome: Outcome, basis: Basis | None, reason: str, **evidence: Any) -> Verdict:
        reason = as_sentence(reason)
        return Verdict(
            outcome=outcome, basis=basis, reason=reason, sql=self._sql, reference=self._reference, **evidence
        )


def candidate_failure(error: QueryError) -> str:
    if isinstance(error, _NoSqlError) or (
        isinstance(error, RejectedSqlError) and error.kind is Rejection.EMPTY
    ):
        return f"No SQL where some was due: {error}"
    if isinstance(error, RejectedSqlError):
        return f"The candidate was refused: {error}"
    if isinstance(error, QueryLimitError):
        return f"The candidate passed a limit: {error}"
    return f"The candidate does not run: {error}"


def _obstacle(found: Climb | None) -> str:
    if found is None:
        return "the schema could not be read"
    if found.obstacle is None:
        return "the queries failed on every generated database"
    which = "reference" if found.obstacle.is_of_reference else "candidate"
    return f"the {which} cannot be tried on generated rows: {found.obstacle}"
