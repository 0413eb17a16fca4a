"""A reply reports no success for what a call has not done."""

import sys

import pytest


@pytest.fixture
def server(serve, monkeypatch):
    monkeypatch.setattr("coldcall.core.calls.scope._LINGER_SECONDS", 0.3)
    return serve("hasty")


def sent():
    return sys.modules["tools.main"].sent


@pytest.mark.parametrize("verdict", [False, True, "", "no"])
def test_a_hook_that_returns_anything_stops_the_call(server, verdict, caplog):
    assert "Request id" in server.call("vetoed", {"verdict": verdict}).failure
    assert (sent(), "hook veto returned" in caplog.text) == ([], True)


@pytest.mark.parametrize(("how", "done"), [("task", 1), ("timer", 1), ("cancelled", 0)])
def test_work_that_is_not_awaited_is_waited_for(server, how, done):
    content = server.call("notify", {"seconds": 0.02, "how": how}).result["content"]
    assert (len(content), sent()) == (1, [how] * done)


@pytest.mark.parametrize(("how", "seconds"), [("task", 9), ("timer", 9), ("failing", 0)])
def test_the_reply_says_if_it_did_not_finish(server, how, seconds):
    content = server.call("notify", {"seconds": seconds, "how": how}).result["content"]
    assert ("did not finish" in content[-1]["text"], sent()) == (True, [])


@pytest.mark.parametrize("then", ["fail", "audit", "close"])
def test_no_call_commits_what_an_earlier_one_left(server, then):
    assert "No such payee" in server.call("debit", {"then": then}).failure
    assert "rolled back" in server.call("debit", {"then": "return"}).failure
    assert server.call("debit", {"then": "commit"}).value == 1
