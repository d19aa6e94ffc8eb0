from sqlverdict.evals.runner import grade_suite
from sqlverdict.evals.settings import Settings
from sqlverdict.limits import Limits
from tests.evals.suites import NUMBERS, case, outcomes, suite_of

RECURSION = "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i FROM r) SELECT COUNT(*) FROM r"
CROSS_JOIN = (
    "WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 1000) "
    "SELECT MAX(a.i + b.i + c.i + d.i) FROM r a, r b, r c, r d"
)
# The engines' own limits do not stop these.
ESCAPES = {
    "sqlite": {"hungry": "SELECT length(printf('%.*c', 2000000000, 'x'))"},
    "duckdb": {
        "hungry": "SELECT len(range(100000000))",
        "repeat": "SELECT length(repeat('x', 1000000000))",
    },
}


def test_a_runaway_query_ends_only_its_own_case(engine_kind, make_db, tmp_path):
    runaways = {"recursion": RECURSION, "cross join": CROSS_JOIN, **ESCAPES.get(engine_kind, {})}
    cases, expected = [case("first")], ["pass"]
    for name, sql in runaways.items():
        cases += [case(name, sql), case(f"{name} in the reference", reference=sql), case(f"after {name}")]
        expected += ["fail", "undecided", "pass"]
    settings = Settings(search=False, limits=Limits(timeout_seconds=0.5, memory_mb=300))

    run = grade_suite(
        suite_of(*cases),
        db=make_db(engine_kind, NUMBERS),
        settings=settings,
        jobs=2,
        out=tmp_path / "run.jsonl",
    )

    assert outcomes(run) == {each.id: outcome for each, outcome in zip(cases, expected, strict=True)}
    for name in runaways:
        assert any(word in run.case(name).verdict.reason for word in ("limit", "memory"))
