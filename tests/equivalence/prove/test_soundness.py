"""No proof of a random pair is contradicted by running it."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.equivalence.prove.checking import check_pair, difference
from tests.equivalence.prove.pairs import random_pair

SEEDS = st.integers(0, 2**32)


def proved_share(dialect, examples):
    outcomes = []

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(SEEDS)
    def run(seed):
        outcomes.append(check_pair(seed, dialect))

    run()
    return sum(outcomes) / len(outcomes)


def test_proofs_hold_in_sqlite():
    assert proved_share("sqlite", 300) > 0.25


def test_proofs_hold_in_duckdb():
    assert proved_share("duckdb", 50) > 0.2


def test_the_databases_separate_many_pairs():
    separated = [difference(*random_pair(seed), "sqlite", "default") for seed in range(60)]
    assert sum(map(bool, separated)) >= 10
