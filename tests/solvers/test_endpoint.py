import pytest

from sqlverdict.errors import InputError
from sqlverdict.solvers import CANNOT_ANSWER, EvalCase, HttpSolver
from tests.llm.server import HANG, Clock, serving

CASE = EvalCase(
    id="1", input="How many?", dialect="sqlite", schema="CREATE TABLE t (n);", expected="SELECT 2"
)
FINE = 200, {"sql": "SELECT 1", "prompt_tokens": 7, "cost_usd": 0.25}


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.delenv("SQLVERDICT_SOLVER_AUTH", raising=False)
    return Clock(monkeypatch)


def test_the_contract():
    with serving(FINE, (200, {"cannot_answer": True})) as server:
        answer, abstention = (HttpSolver(server.url).solve(CASE) for _ in range(2))
    assert (answer.output, answer.prompt_tokens, answer.cost_usd) == ("SELECT 1", 7, 0.25)
    assert abstention.output == CANNOT_ANSWER
    assert "Authorization" not in server.requests[0].headers
    assert server.requests[0].body == {
        "id": "1",
        "question": "How many?",
        "dialect": "sqlite",
        "schema": "CREATE TABLE t (n);",
        "context": None,
        "db_id": None,
        "attempt": 1,
    }


@pytest.mark.parametrize(
    ("variable", "account", "header"),
    [
        ("hunter2", "", "Bearer hunter2"),
        ("Token hunter2", "", "Token hunter2"),
        ("", "ann:hunter2@", "Basic YW5uOmh1bnRlcjI="),
    ],
)
def test_credentials_are_sent_and_never_shown(monkeypatch, variable, account, header):
    monkeypatch.setenv("SQLVERDICT_SOLVER_AUTH", variable)
    with serving((400, f"I got {header}, hunter2 and sesame99")) as server:
        solver = HttpSolver(server.url.replace("//", f"//{account}") + "/ask?code=sesame99")
        shown = repr((solver.solve(CASE), solver.describe()))
    assert (server.requests[0].headers["Authorization"], server.requests[0].path) == (
        header,
        "/ask?code=sesame99",
    )
    assert "I got" in shown
    assert not any(secret in shown for secret in ("hunter2", "sesame99", header.split()[1]))


@pytest.mark.parametrize(
    ("reply", "kind", "tries"),
    [
        ((200, {"sql": None}), "empty_response", 1),
        ((200, {"cannot_answer": False}), "empty_response", 1),
        ((200, "<html>Sign in</html>"), "bad_request", 1),
        ((200, {"sql": ["SELECT 1"]}), "bad_request", 1),
        ((200, {"sql": "SELECT 1", "cost_usd": "free"}), "bad_request", 1),
        ((200, "x" * 3_000_000), "invalid_structured_output", 1),
        ((200, '{"sql": "SEL', {"Content-Length": 99}), "api_connection", 3),
        ((302, "", {"Location": "/elsewhere"}), "bad_request", 1),
        ((401, ""), "auth", 1),
        ((403, ""), "auth", 1),
        ((429, ""), "rate_limit", 3),
        ((500, ""), "api_error", 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_failures(reply, kind, tries):
    with serving(reply) as server:
        assert HttpSolver(server.url, retries=2).solve(CASE).error.kind == kind
    assert len(server.requests) == tries


def test_retry_after_and_time_out(clock):
    with serving((503, "", {"Retry-After": 11}), FINE) as server:
        assert HttpSolver(server.url).solve(CASE).output == "SELECT 1"
    assert clock.waits == [pytest.approx(11.125, abs=0.125)]
    with serving(HANG) as server:
        assert HttpSolver(server.url, timeout=0.05).solve(CASE).error.kind == "timeout"


@pytest.mark.parametrize("url", ["ftp://host", "https://", "https://ann:hun/ter2@host", "http://a b"])
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(
        InputError, match=r"^the solver's URL must be an http:// or https:// address\. [\w -]+$"
    ):
        HttpSolver(url)
