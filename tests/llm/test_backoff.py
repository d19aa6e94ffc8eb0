from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from sqlverdict.llm import LlmError
from sqlverdict.llm.backoff import Backoff
from sqlverdict.llm.errors import retry_after
from tests.llm.server import Clock

DOWN = LlmError(kind="api_error", message="down")


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def limited(seconds):
    return LlmError(kind="rate_limit", message="slow down", retry_after=seconds)


def test_waits_double_and_then_it_gives_up(clock):
    assert Backoff(3).call(lambda: DOWN) is DOWN
    assert clock.waits == [pytest.approx(seconds, rel=0.5) for seconds in (1, 2, 4)]


def test_a_retry_after_holds_for_the_next_call_too(clock):
    backoff = Backoff(0)
    assert backoff.call(lambda: limited(9)).kind == "rate_limit"
    assert backoff.call(lambda: clock.now) >= 9


def test_a_pause_of_hours_is_kept_without_waiting(clock):
    backoff, replies = Backoff(), [limited(7200), "fine"]
    assert [backoff.call(lambda: replies.pop(0)) for _ in range(2)] == [limited(7200)] * 2
    assert clock.waits == []
    clock.now = 7201
    assert backoff.call(lambda: replies.pop(0)) == "fine"


def test_in_an_outage_each_call_gets_one_try_until_one_succeeds(clock):
    backoff = Backoff(2)

    def tries(reply):
        made = []
        backoff.call(lambda: made.append(1) or reply)
        return len(made)

    assert list(map(tries, [DOWN] * 5 + ["fine", DOWN])) == [3, 3, 3, 1, 1, 1, 3]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("2", 2), ("0.5", 0.5), ("-1", 0), ("soon", None), ("nan", None), ("Thu, 01 Jan 2015 00:00:00 GMT", 0)],
)
def test_retry_after_is_read(text, seconds):
    assert retry_after({"RETRY-AFTER": text}) == seconds


def test_retry_after_may_be_a_date():
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    assert retry_after({"Retry-After": tomorrow}) == pytest.approx(86_400, rel=0.1)
    assert retry_after({}) is None
