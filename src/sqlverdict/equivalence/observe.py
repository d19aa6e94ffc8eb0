"""The first rung: run both queries on the user's data and compare the results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlverdict.compare.diff import ResultDiff, side_by_side
from sqlverdict.compare.rule import Memo, Rule
from sqlverdict.compare.ties import Ranking
from sqlverdict.engines import Engine, Result
from sqlverdict.equivalence.near_ties import near_tie_ranking
from sqlverdict.equivalence.open_aggregates import rows_tied_for_extreme, with_items_sorted, with_wide_sums
from sqlverdict.equivalence.tie_probe import TieProbe
from sqlverdict.equivalence.tie_variants import TieVariants
from sqlverdict.errors import ComparisonLimitError, QueryError, QueryLimitError, SqlVerdictError
from sqlverdict.markup.text import counted
from sqlverdict.sql.query import Query
from sqlverdict.workers.phase import enter_phase

# A result far longer than the reference's is wrong. Fetch enough of it to say how.
_ROWS_WORTH_EXPLAINING = 20_000
_DRIFT_OF_A_REAL_SUM = 0.02
CHOICE_AMONG_TIES = (
    "the reference's LIMIT cuts through a tie in this data, and the candidate keeps other tied rows"
)
PICK_AMONG_TIES = "the reference picks among rows that tie in this data, and the candidate picks others"
WIDE_SUMS = "sums of 4-byte floats depend on the order of adding, so they were compared in 8 bytes"


class CannotTellError(SqlVerdictError):
    """The comparison could not be finished, and the candidate is not to blame."""


@dataclass(frozen=True, slots=True)
class Observation:
    diff: ResultDiff | None = None
    """None if the answers are the same."""
    assumptions: tuple[str, ...] = ()


class Observer:
    """One reference, run on one database, ready to be held against candidates."""

    def __init__(self, engine: Engine, reference: Query, rule: Rule) -> None:
        """Raises QueryError if the reference does not run, QueryLimitError if it passes a limit."""
        self._engine, self._reference, self._rule = engine, reference, rule
        self.expected = self._run_whole(reference)

    def observe(self, candidate: Query) -> Observation:
        """Raises QueryError only for the candidate's own failures."""
        if candidate.sql == self._reference.sql:
            return Observation()
        expected, rule, limits = self.expected, self._rule, self._engine.limits
        worth_fetching = (
            max(2 * len(expected.rows), _ROWS_WORTH_EXPLAINING) if rule.counts_repeats else limits.max_rows
        )
        enter_phase("candidate", limits.timeout_seconds)
        actual = self._engine.execute(candidate, max_rows=min(worth_fetching, limits.max_rows))
        if actual.truncated:
            summary = (
                f"more than {counted(len(actual.rows), 'row')} where the reference has {len(expected.rows):,}"
            )
            return Observation(side_by_side(expected, actual, summary))
        enter_phase("compare", limits.timeout_seconds)
        memo = Memo()
        if rule.same(expected, actual, len(actual.rows) > 1 and rule.requires_order(self._reference), memo):
            return Observation()
        if rule.is_benchmark:
            return Observation(rule.explain(expected, actual))
        try:
            return self._look_again(candidate, actual, memo)
        except QueryError as error:
            raise CannotTellError(
                f"the results differ, but a second look at the reference failed: {error}"
            ) from None

    def _look_again(self, candidate: Query, actual: Result, memo: Memo) -> Observation:
        """The results differ as they stand. Ties, the clock or chance may be why."""
        reference, expected, rule = self._reference, self.expected, self._rule
        if reference.volatility.clock_reads and candidate.volatility.clock_reads:
            now = datetime.now(UTC)
            try:
                return Observer(self._engine, reference.at_instant(now), rule).observe(
                    candidate.at_instant(now)
                )
            except QueryError:
                pass  # a stopped clock has another type here and there; the first results stand
        fits, ranking = self._fits(reference, expected, actual)
        if fits:
            chose_rows = ranking is not None and not rule.same(expected, actual, ordered=False)
            return Observation(assumptions=(CHOICE_AMONG_TIES,) if chose_rows else ())
        probe = self._probe(reference)
        if any(
            self._accepts(*answer, actual) for answer in self._answers(probe.inner_variants(sorted_only=True))
        ):
            return Observation(assumptions=(CHOICE_AMONG_TIES,))
        if self._picks_other_tied_rows(TieVariants(probe, self._run_whole), actual):
            return Observation(assumptions=(PICK_AMONG_TIES,))
        if self._agrees_with_wide_sums(candidate, actual):
            return Observation(assumptions=(WIDE_SUMS,))
        if self._picks_other_extreme(actual):
            return Observation(assumptions=(PICK_AMONG_TIES,))
        self._refuse_unordered_lists(actual)
        diff = rule.explain(expected, actual, ranking, memo)
        if reference.volatility.is_random and len(expected.rows) == len(actual.rows):
            raise CannotTellError("the results differ, but the reference's answer depends on chance")
        return Observation(diff)

    def _agrees_with_wide_sums(self, candidate: Query, actual: Result) -> bool:
        rule, queries = self._rule, (self._reference, candidate)
        if candidate.dialect != "postgres" or not rule.tolerance.relative:
            return False
        if all("SUM" not in query.words for query in queries):
            return False
        rough = Rule("", replace(rule.options, rel_tol=max(rule.options.rel_tol, _DRIFT_OF_A_REAL_SUM)))
        with suppress(ComparisonLimitError):
            if not rough.same(self.expected, actual, ordered=False):
                return False
        answers = list(self._answers(map(with_wide_sums, queries)))
        return len(answers) == 2 and self._accepts(*answers[0], answers[1][1])

    def _picks_other_extreme(self, actual: Result) -> bool:
        """Raises CannotTellError where several groups pick, since a row may then stand in for another's."""
        expected, rule = self.expected, self._rule
        if len(expected.rows) != len(actual.rows):
            return False
        try:
            offered = rows_tied_for_extreme(self._reference, expected, self._run_whole)
        except QueryError:
            return False
        if offered is None or not offered.rows:
            return False
        if rule.same(expected, actual, ordered=False) or not rule.is_drawn_from(offered, actual):
            return False
        if "GROUP BY" in self._reference.words:
            raise CannotTellError(
                "the results differ only in rows that tie for the reference's MIN or MAX. "
                "Make it pick one with ORDER BY"
            )
        return True

    def _refuse_unordered_lists(self, actual: Result) -> None:
        """Which columns hold the lists is not known, so agreement in any order is short of a pass."""
        if len(self.expected.rows) != len(actual.rows):
            return
        pair = with_items_sorted(self._reference, self.expected, actual)
        if pair is None or self._rule.same(self.expected, actual, ordered=False):
            return
        if self._rule.same(pair[0], pair[1], ordered=False):
            raise CannotTellError(
                "the results differ only in the order of aggregated items, which the reference leaves open. "
                "Give its aggregate an ORDER BY"
            )

    def _picks_other_tied_rows(self, variants: TieVariants, actual: Result) -> bool:
        """Raises CannotTellError if no variant matches, but each row is one that the reference may give."""
        answers = list(self._answers(variants.extremes()))
        if any(self._accepts(*answer, actual) for answer in answers):
            return True
        if all(self._rule.same(self.expected, result, ordered=False) for _, result in answers):
            return False
        results = [self.expected, *(result for _, result in answers)]
        for variant, result in self._answers(variants.others()):
            if self._accepts(variant, result, actual):
                return True
            results.append(result)
        if all(len(result.rows) != len(actual.rows) for result in results):
            return False
        if any(self._rule.same(result, actual, ordered=False) for result in results):
            return False  # only the order is wrong
        widened = (result for _, result in self._answers(variants.keeping_all_tied()))
        results += [result for result in widened if len(result.rows) > len(actual.rows)]
        offered = replace(self.expected, rows=[row for result in results for row in result.rows])
        if self._rule.is_drawn_from(offered, actual):
            raise CannotTellError(
                "the results differ only in rows that the reference picks from a tie. "
                "Give it a further sort key"
            )
        return False

    def _answers(self, variants: Iterable[Query | str]) -> Iterator[tuple[Query, Result]]:
        for variant in variants:
            try:
                query = Query(variant, self._reference.dialect) if isinstance(variant, str) else variant
                yield query, self._run_whole(query)
            except QueryLimitError:
                raise
            except QueryError:
                continue

    def _accepts(self, variant: Query, result: Result, actual: Result) -> bool:
        return self._rule.same(result, actual, variant.is_sorted) or self._fits(variant, result, actual)[0]

    def _fits(self, query: Query, expected: Result, actual: Result) -> tuple[bool, Ranking | None]:
        block = query.outermost
        if block is None or not block.is_sorted or len(expected.rows) != len(actual.rows):
            return False, None
        if not self._rule.widths_fit(expected, actual):
            return False, None
        if block.cut is None and not self._rule.same(expected, actual, ordered=False):
            return False, None
        probe = self._probe(query)
        ranking = probe.ranking(expected)
        if ranking and self._rule.fits(ranking, expected, actual):
            return True, ranking
        if self._rule.tolerance.relative:
            near = near_tie_ranking(probe, self._run_whole, expected)
            if near and self._rule.fits(near, expected, actual):
                return True, near
        return False, ranking

    def _probe(self, query: Query) -> TieProbe:
        return TieProbe(query, self._run_whole, self._engine.limits.max_rows)

    def _run_whole(self, query: Query | str) -> Result:
        limits = self._engine.limits
        enter_phase("reference", limits.timeout_seconds)
        result = self._engine.execute(query)
        if result.truncated:
            raise QueryLimitError(f"it returns more than {limits.max_rows:,} rows")
        return result
