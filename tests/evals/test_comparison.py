import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from sqlverdict.cases import Case, Outcome
from sqlverdict.equivalence.verdict import Verdict
from sqlverdict.errors import InputError
from sqlverdict.evals.comparison.paired import PairedRates, sign_flip_test
from sqlverdict.evals.comparison.regression import Regression, regression_gate
from sqlverdict.evals.comparison.runs import compare_runs
from sqlverdict.evals.run import GradedCase, Run

OUTCOMES = dict(zip(".~x?!", ("pass", "fragile", "fail", "undecided", "broken"), strict=True))


def rates(fixed, regressed, same=0):
    return PairedRates(((0, 1),) * fixed + ((1, 0),) * regressed + ((1, 1),) * same)


def run(outcomes, questions="abcdefghijklmnop", reference="SELECT 1", **header):
    """A word a case, and in it a mark an attempt."""
    words = outcomes.split()
    cases = tuple(
        GradedCase(
            case=Case(id=str(id), question=question, references=(reference,), category="ab"[id % 2]),
            attempt=attempt,
            candidate="",
            verdict=Verdict(outcome=Outcome(OUTCOMES[mark]), reason=""),
            record={},
        )
        for id, (word, question) in enumerate(zip(words, questions, strict=False))
        for attempt, mark in enumerate(word, 1)
    )
    return Run(path=Path("run"), header={"cases": len(words), "repeat": len(words[0])} | header, cases=cases)


def left_out(comparison):
    return {why: ids for why, ids in comparison.to_dict()["left_out"].items() if ids}


@pytest.mark.parametrize(("fixed", "regressed"), [(0, 0), (0, 6), (3, 3), (9, 2), (70, 45), (1300, 1200)])
def test_the_p_value_is_that_of_the_exact_binomial_test(fixed, regressed):
    changed = fixed + regressed
    tail = sum(math.comb(changed, count) for count in range(min(fixed, regressed) + 1))
    assert rates(fixed, regressed, 1).p_value == pytest.approx(min(1, float(Fraction(2 * tail, 2**changed))))


@pytest.mark.parametrize("changes", [[3, -1, 2, 2, 1], [1, 1, 1, -3], [2] * 7, [-1, -2, -3, -3, 1, -2, -2]])
def test_with_repeats_it_is_the_share_of_all_sign_flips(changes):
    totals = [abs(sum(flips)) for flips in product(*((change, -change) for change in changes))]
    assert sign_flip_test(changes) == sum(total >= abs(sum(changes)) for total in totals) / len(totals)


@pytest.mark.parametrize(
    ("fixed", "regressed", "conclusion"),
    [
        (0, 0, "too_few_cases"),
        (5, 0, "too_few_cases"),
        (5, 1, "no_significant_difference"),
        (6, 0, "better"),
        (2, 10, "worse"),
    ],
)
def test_the_conclusion_and_the_interval_agree(fixed, regressed, conclusion):
    measured = rates(fixed, regressed, 14)
    low, high = measured.interval
    assert measured.conclusion == conclusion
    assert (low <= 0 <= high) == (conclusion not in ("better", "worse"))
    assert low < measured.difference < high


@pytest.mark.parametrize(
    ("cases", "up", "down"), [(10, 0.1, 0.1), (20, 0.3, 0.02), (40, 0.05, 0.2), (40, 0.4, 0.3)]
)
def test_the_interval_covers_the_true_difference(cases, up, down):
    covered = 0
    for fixed in range(cases + 1):
        for regressed in range(cases - fixed + 1):
            same = cases - fixed - regressed
            low, high = rates(fixed, regressed, same).interval
            ways = math.comb(cases, fixed) * math.comb(cases - fixed, regressed)
            covered += (
                (low <= up - down <= high) * ways * up**fixed * down**regressed * (1 - up - down) ** same
            )
    assert covered > 0.94


def test_the_interval_is_bonett_and_prices():
    up, down = 21 / 102, 6 / 102
    margin = 1.959964 * math.sqrt((up + down - (up - down) ** 2) / 102)
    assert rates(20, 5, 75).interval == pytest.approx((up - down - margin, up - down + margin))


def test_an_outage_or_a_broken_case_is_neither_fixed_nor_regressed():
    comparison = compare_runs(run(". x . ? . ! ."), run("x . ? . ! . ~ ."))
    found = comparison.to_dict()
    assert [[each["id"] for each in found[way]] for way in ("regressed", "fixed")] == [["0"], ["1"]]
    assert left_out(comparison) == {"undecided": ["2", "3"], "broken": ["4", "5"], "only_in_b": ["7"]}
    assert (found["cases"], found["accuracy"]["difference"]) == (3, 0)
    assert found["strict_accuracy"]["difference"] == pytest.approx(-1 / 3)
    assert {name: each["difference"] for name, each in found["by_category"].items()} == {"a": -0.5, "b": 1}


def test_a_case_that_moved_is_followed_and_one_that_changed_is_left_out():
    shifted = compare_runs(run(". x .", "abc"), run("x . . x", "zabc"))
    assert [(each["a"]["id"], each["id"]) for each in shifted.to_dict()["regressed"]] == [("2", "3")]
    assert left_out(shifted) == {"only_in_b": ["0"]}
    assert left_out(compare_runs(run(". . .", "abc"), run(". x", "az"))) == {
        "changed": ["1"],
        "only_in_a": ["2"],
    }


def test_reformatting_a_reference_is_no_change_but_rewriting_it_is():
    assert len(compare_runs(run("."), run("x", reference="SELECT\n  1;\n")).pairs) == 1
    with pytest.raises(InputError, match="no case with the same question and reference"):
        compare_runs(run("."), run("x", reference="SELECT 2"))


def test_repeats_count_by_their_share_and_a_case_counts_once():
    found = compare_runs(run("... ..x xxx ..?"), run("..x ..x ..x ...")).to_dict()
    assert (found["cases"], found["repeat"], found["left_out"]["undecided"]) == (3, 3, ["3"])
    assert (found["accuracy"]["fixed"], found["accuracy"]["regressed"]) == (1, 1)
    assert found["accuracy"]["difference"] == pytest.approx(1 / 9)


def test_unequal_repeats_are_cut_to_the_fewer():
    comparison = compare_runs(run(". ."), run(".xx ?x."))
    assert [pair.passes(strict=False) for pair in comparison.pairs] == [(1, 1), (1, 0)]
    assert "only the first 1" in comparison.notes[0]


@pytest.mark.parametrize(
    ("a", "b", "failing"),
    [
        (". x", ". x", ""),
        (". x", ". .", ""),
        (". .", ". ~", ""),
        (". x x", "x . .", "case"),
        (". .", "x .", "case net"),
        (". " * 6, "x " * 6, "case net significant"),
        ("... ...", "..x ...", "net"),
        ("... xxx", "xxx ...", "case"),
        ("... " * 6, "..x " * 6, "case net significant"),
        (". .", ". ?", "case net significant"),
        (". .", ". !", "case net significant"),
        (". x !", ". ? !", ""),
        (". ?", ". x", ""),
        ("... ..?", "... ...", ""),
        ("?", "?", "case net significant"),
        (". .", ".", ""),
    ],
)
def test_what_each_gate_fails(a, b, failing):
    comparison = compare_runs(run(a), run(b))
    assert [kind for kind in Regression if not regression_gate(comparison, kind).passed] == failing.split()


def test_a_strict_gate_fails_a_case_that_became_fragile():
    assert not regression_gate(compare_runs(run("."), run("~"), strict=True), Regression.CASE).passed


def test_an_unfinished_run_is_reported_and_passes_no_gate():
    comparison = compare_runs(run(". ."), run(".", cases=2))
    assert comparison.notes == ["B is not finished."]
    assert not regression_gate(comparison, Regression.SIGNIFICANT).passed


def test_runs_under_other_rules_are_compared_with_a_note_and_never_gated():
    comparison = compare_runs(run(".", search=True, digests={"db": "1"}), run(".", search=False))
    assert "witness search, database" in comparison.notes[0]
    with pytest.raises(InputError, match="differ in their witness search"):
        regression_gate(comparison, Regression.CASE)
