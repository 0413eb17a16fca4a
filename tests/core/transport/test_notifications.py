"""Progress and log messages: who gets them, and how many."""

import pytest

from support import LEGACY, META

STREAM = {"Accept": "application/json, text/event-stream"}


@pytest.fixture
def server(serve):
    return serve("chatty")


def sent(reply):
    assert reply.text == "done"
    return [m["params"].get("progress") or m["params"]["level"] for m in reply.messages[:-1]]


def test_notifications_go_only_to_a_client_that_asked_and_accepts_a_stream(server):
    both = {"progressToken": 0, META + "logLevel": "info"}
    reply = server.call("chatty", meta=both, headers=STREAM)
    assert sent(reply) == [1, 2, "warning"]
    assert reply.messages[0]["params"]["message"] == "a\n\ndata: b"
    assert sent(server.call("chatty", meta=both, headers={"Accept": "application/json"})) == []
    assert server.call("chatty", headers=STREAM).headers["content-type"] == "application/json"
    assert server.call("chatty", meta={META + "logLevel": "loud"}).error["code"] == -32602


def test_a_legacy_client_gets_every_log_message(server):
    assert server.rpc("logging/setLevel", {"level": "error"}, revision=LEGACY[0]).result == {}
    assert sent(server.call("chatty", revision=LEGACY[0], headers=STREAM)) == ["debug", "warning"]


def test_notifications_are_bounded_and_progress_still_ends(server):
    reports = sent(
        server.call("chatty", {"count": 5000}, meta={"progressToken": "t"}, headers=STREAM)
    )
    assert (len(reports), reports[-1]) == (100, 5000)
