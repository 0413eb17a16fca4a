"""A tool with `confirm` runs only once its caller has agreed."""

import re

import pytest

from answers import accept, call, retry
from coldcall.tooling.local.sqlite import LocalStore
from support import LEGACY

KEY = {"COLDCALL_STATE_KEY": "one"}


@pytest.fixture
def server(serve, tmp_path):
    return serve("travel", env=KEY, store=LocalStore(tmp_path))


def test_confirm_asks_before_the_function_runs(server):
    asked = call(server, "delete", id="{how}").result
    [question] = asked["inputRequests"].values()
    assert question["params"]["message"] == "Delete {how} (for good)?"
    assert call(server, "delete", retry(asked, accept()), id="{how}").text == "deleted"
    for refusal in {"action": "decline"}, {"action": "cancel"}, accept(confirm=False):
        asked = call(server, "delete", id="{how}").result
        assert (
            "nothing was done" in call(server, "delete", retry(asked, refusal), id="{how}").failure
        )
    assert server.call("delete", {"id": "7"}).code == (400, -32021)
    assert server.call("delete", {"id": "7"}, revision=LEGACY[0]).failure


def test_the_fallback_takes_two_calls_with_the_same_arguments(server):
    def soft(**arguments):
        return server.call("soft", arguments, revision=LEGACY[0])

    token = re.search(r"confirmation=(\S+)", soft(id="7").failure)[1]
    assert "Nothing has been done" in soft(id="7", confirmation="yes").failure
    assert "Nothing has been done" in soft(id="8", confirmation=token).failure
    assert soft(id="7", confirmation=token).text == "deleted"
    assert call(server, "soft", id="7", confirmation=token).result["resultType"] == "input_required"
