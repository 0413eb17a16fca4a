"""Which notifications are left out of a reply."""

import pytest

from support import META


def logged(server, sizes, accept="text/event-stream"):
    meta = {META + "logLevel": "info"}
    reply = server.call("wordy", {"sizes": sizes}, meta=meta, headers={"Accept": accept})
    assert reply.text == "done"
    return [len(message["params"]["data"]) for message in reply.messages[:-1]]


@pytest.mark.parametrize(
    ("sizes", "kept"),
    [([65_000], [65_000]), ([66_000, 1], [1]), ([30_000] * 3 + [1], [30_000, 30_000, 1])],
)
def test_notifications_take_64_kb_in_all(serve, sizes, kept):
    assert logged(serve("wordy"), sizes) == kept


def test_log_messages_past_the_count_are_dropped(serve):
    assert logged(serve("wordy"), [1] * 100 + [2]) == [1] * 100


@pytest.mark.parametrize(("weight", "kept"), [("0", []), ("0.0", []), ("0.5", [1])])
def test_a_stream_with_no_weight_is_not_accepted(serve, weight, kept):
    assert logged(serve("wordy"), [1], f"text/event-stream; q={weight}, application/json") == kept
