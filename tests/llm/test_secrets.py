import pytest

from sqlverdict.llm.secrets import scrub_answer, scrub_message
from sqlverdict.llm.urls import public_url


@pytest.mark.parametrize(
    ("message", "scrubbed"),
    [
        ("bad key opensesame", "bad key ***"),
        ("Incorrect key: sk-proj-abc********wxyz.", "Incorrect key: ***."),
        (
            "no route to https://ann:p@ss@host/v1?api_key=abc&v=2",
            "no route to https://***@host/v1?api_key=***&v=2",
        ),
        ("{'Authorization': 'Bearer abcdefgh12'}", "{'Authorization': 'Bearer ***'}"),
        ("host=db password=pw1 user=ann", "host=db password=*** user=ann"),
        ("{'x-api-key': 'abc def', 'n': 1}", "{'x-api-key': ***, 'n': 1}"),
        ("Client(api_key='abc')", "Client(api_key=***)"),
        ("wrong password: try another", "wrong password: try another"),
        ("the task-list-of-the-day is empty", "the task-list-of-the-day is empty"),
    ],
)
def test_messages_lose_their_secrets(monkeypatch, message, scrubbed):
    monkeypatch.setenv("ACME_API_KEY", "opensesame")
    assert scrub_message(message) == scrubbed


def test_an_answer_loses_a_key_but_nothing_that_a_query_may_need(monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "0123456789abcdef")
    monkeypatch.setenv("PARTITION_KEY", "transaction_timestamp")
    monkeypatch.setenv("DB_PASSWORD", "orders")
    sql = "SELECT transaction_timestamp FROM orders -- "
    assert scrub_answer(sql + "0123456789abcdef") == sql + "***"


def test_a_url_is_named_without_account_or_options():
    assert public_url("https://ann:p@ss@host:8443/ask?code=abc#x") == "https://host:8443/ask"
