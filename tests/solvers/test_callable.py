import asyncio
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.error import HTTPError, URLError

import pytest

from sqlverdict.errors import InputError
from sqlverdict.solvers import CANNOT_ANSWER, CallableSolver, EvalCase, Solver, SolverError, SolverOutput
from sqlverdict.solvers.importing import import_solver

CASE = EvalCase(id="1", input="How many?")


class APIConnectionError(Exception):
    pass


def with_status(status):
    error = RuntimeError("refused")
    error.response = SimpleNamespace(status_code=status)
    return error


def error_with(name="Failure", **attributes):
    return type(name, (Exception,), attributes)()


def wrapped(error):
    outer = RuntimeError("the agent gave up")
    outer.__cause__ = error
    return outer


@pytest.fixture(params=["plain", "async"])
def solve(request):
    def run(answer):
        def plain(case):
            if isinstance(answer, BaseException):
                raise answer
            return answer

        async def awaited(case):
            await asyncio.sleep(0)
            return plain(case)

        return CallableSolver(plain if request.param == "plain" else awaited).solve(CASE)

    return run


@pytest.mark.parametrize(
    ("answer", "output"),
    [("SELECT 1", "SELECT 1"), (None, CANNOT_ANSWER), (SolverOutput(output="SELECT 2"), "SELECT 2")],
)
def test_what_a_function_may_return(solve, answer, output):
    solved = solve(answer)
    assert (solved.output, solved.error, solved.cost_usd) == (output, None, None)
    assert solved.latency_seconds is not None


@pytest.mark.parametrize(
    ("answer", "kind", "is_provider_failure"),
    [
        ("  ", "empty_response", False),
        ({"sql": "SELECT 1"}, "invalid_structured_output", False),
        (KeyError("table"), "exception", False),
        (SystemExit(1), "exception", False),
        (with_status(400), "exception", False),
        (with_status(429), "rate_limit", True),
        (with_status(401), "auth", True),
        (with_status(502), "api_error", True),
        (APIConnectionError(), "api_connection", True),
        (HTTPError("", 429, "", None, None), "rate_limit", True),
        (HTTPError("", 404, "", None, None), "exception", False),
        (URLError("refused"), "api_connection", True),
        (ConnectionResetError(), "api_connection", True),
        (TimeoutError(), "timeout", True),
        (error_with(response={"ResponseMetadata": {"HTTPStatusCode": 503}}), "api_error", True),
        (error_with("GoogleAPICallError", code=429), "rate_limit", True),
        (error_with(code=547), "exception", False),
        (wrapped(with_status(429)), "rate_limit", True),
        (wrapped(KeyError("table")), "exception", False),
        (ExceptionGroup("tasks", [with_status(503)]), "api_error", True),
        (SolverError(kind="timeout", message="late"), "timeout", True),
    ],
)
def test_nothing_that_a_function_does_is_raised(solve, answer, kind, is_provider_failure):
    error = solve(answer).error
    assert (error.kind, error.is_provider_failure) == (kind, is_provider_failure)


def test_async_calls_share_a_loop_and_work_inside_another():
    async def name_the_loop(case):
        return f"SELECT {id(asyncio.get_running_loop())}"

    async def notebook():
        return CallableSolver(name_the_loop).solve(CASE).output

    assert asyncio.run(notebook()) == CallableSolver(name_the_loop).solve(CASE).output


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (SolverOutput, "exactly one"),
        (lambda: SolverOutput(output="", error=SolverError(kind="auth", message="")), "exactly one"),
        (lambda: SolverOutput(error="boom"), "must be a SolverError"),
        (lambda: SolverOutput(output="", cost_usd=float("nan")), "cost_usd"),
        (lambda: SolverError(kind="oops", message=""), "kind is one of timeout"),
    ],
)
def test_outputs_are_checked(make, message):
    with pytest.raises(InputError, match=message):
        make()


AGENT = """
def answer(case): return "SELECT 1"
def two(question, schema): pass
class Agent:
    def solve(self, case): return "SELECT 1"
class Needy:
    def __init__(self, key): pass
agent, number = Agent(), 3
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("evals").mkdir()
    for name, text in {
        "my_agent": AGENT,
        "evals/other_agent": AGENT,
        "needs": "\nimport absent_library",
        "json": "",
    }.items():
        Path(f"{name}.py").write_text(text)
    yield
    for name in ("my_agent", "other_agent"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    "name",
    [
        "my_agent:answer",
        "my_agent:Agent",
        "my_agent:agent",
        "my_agent:agent.solve",
        "evals/other_agent.py:answer",
    ],
)
def test_a_solver_is_found_from_the_current_folder(project, name):
    solver = import_solver(name)
    assert isinstance(solver, Solver)
    assert CallableSolver(solver.solve).solve(CASE).output == "SELECT 1"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("my_agent", "module:function"),
        ("absent:answer", "no module 'absent'"),
        ("absent.py:answer", "no such solver file"),
        ("json.py:answer", "another module is already named 'json'"),
        ("my_agent:anser", "Did you mean 'answer'"),
        ("my_agent:two", "must take one argument.*schema"),
        ("my_agent:number", "this is a int"),
        ("my_agent:Needy", "making a Needy raised TypeError"),
        ("needs:answer", r"needs\.py, line 2: importing needs raised ModuleNotFoundError.*absent_library"),
    ],
)
def test_a_solver_that_cannot_be_used_is_named(project, name, message):
    with pytest.raises(InputError, match=message):
        import_solver(name)
