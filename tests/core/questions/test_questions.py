"""Asking back over several rounds, and the sealed state that joins them."""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from answers import ALL, accept, call, retry
from coldcall import Answer
from coldcall.tooling.local.events import http_event
from coldcall.tooling.local.sqlite import LocalStore
from support import LEGACY, Endpoint, coldcall, request

KEY = {"COLDCALL_STATE_KEY": "one"}
DAY = {"day": "2030-01-31"}
BOOKED = "Trip(day=datetime.date(2030, 1, 31), seat=<Seat.AISLE: 'aisle'>, bags=None) for Ada"
ONE_REQUEST = Path(__file__).with_name("one_request.py")


@pytest.fixture
def server(serve, tmp_path):
    return serve("travel", env=KEY, store=LocalStore(tmp_path))


def test_three_rounds_succeed_in_three_processes(project):
    root = project("travel")
    coldcall(root, "manifest", "--out", "manifest.json", check=True)

    def round_(extra):
        message, headers = request("tools/call", {"name": "book"} | extra, capabilities=ALL)
        event = http_event("POST", "/mcp", headers.items(), json.dumps(message))
        env = os.environ | KEY | {"COLDCALL_AUTH": "none"}
        output = subprocess.check_output(
            [sys.executable, ONE_REQUEST], input=json.dumps(event), text=True, cwd=root, env=env
        )
        return json.loads(output.splitlines()[-1])["result"]

    second = round_(retry(round_({}), accept(**DAY, extra="ignored")))
    assert b"2030" not in base64.urlsafe_b64decode(second["requestState"][3:] + "==")
    assert round_(retry(second, accept(value="Ada")))["content"][0]["text"] == BOOKED


def test_a_form_is_flat_and_its_answer_is_checked(server):
    asked = call(server, "book").result
    assert (asked["resultType"], "ttlMs" in asked) == ("input_required", False)
    [question] = asked["inputRequests"].values()
    schema = question["params"]["requestedSchema"]
    assert [field["type"] for field in schema["properties"].values()] == [
        "string",
        "string",
        "integer",
    ]
    assert schema["required"] == ["day"]
    for wrong in accept(day="soon"), accept(), {"action": "maybe"}, 7:
        assert call(server, "book", retry(asked, wrong)).code == (200, -32602)
    for action in "decline", "cancel":
        assert call(server, "book", retry(asked, {"action": action})).text == action
        asked = call(server, "book").result


def test_several_questions_share_a_round_and_those_left_out_are_asked_again(server):
    asked = call(server, "several").result
    link, sample, _ = asked["inputRequests"].values()
    assert link["params"] == {"mode": "url", "message": "Pay.", "url": "https://example.com/pay"}
    assert sample["params"]["modelPreferences"] == {"hints": [{"name": "small"}]}
    said = {"role": "assistant", "content": {"type": "text", "text": "Yo"}, "model": "m"}
    again = call(server, "several", retry(asked, {"action": "accept"}, said)).result
    assert [ask["method"] for ask in again["inputRequests"].values()] == ["roots/list"]
    done = call(server, "several", retry(again, {"roots": [{"uri": "file:///a"}]}))
    assert done.text == "accept Yo file:///a"


def test_tampered_foreign_and_stale_state_is_refused(serve, issuer, advance):
    server = serve("travel", env=issuer.env | KEY)
    server.token = issuer.token(exp=2**32)
    extra = retry(call(server, "book").result, accept(**DAY))
    state = extra["requestState"]
    assert call(server, "book", extra).result["resultType"] == "input_required"

    flipped = state[:40] + ("A" if state[40] != "A" else "B") + state[41:]
    for altered in flipped, state + "!", state + "=", state[:-2], "v2" + state[2:], state[3:], "é":
        assert call(server, "book", extra | {"requestState": altered}).code == (200, -32602)
    assert call(server, "book", extra, city="Oslo").code == (200, -32602)
    assert call(server, "several", extra).code == (200, -32602)
    own, server.token = server.token, issuer.token(sub="eve")
    assert call(server, "book", extra).code == (200, -32602)
    server.token = own
    advance(902)
    assert call(server, "book", extra).code == (200, -32602)


def test_state_opens_on_any_instance_around_a_rotation(project, secrets_manager):
    root, env = project("travel"), {"COLDCALL_STATE_SECRET_ID": "state"}
    secrets_manager.put("state", "old")
    warm, cold = Endpoint(root, env), Endpoint(root, env)
    before = call(warm, "book").result
    secrets_manager.put("state", "new")
    after = call(cold, "book", retry(before, accept(**DAY))).result
    assert call(warm, "book", retry(after, accept(value="Ada"))).text == BOOKED


def test_an_answer_counts_only_for_the_question_that_was_asked(server):
    os.environ["PRICE"] = "1"
    extra = retry(call(server, "priced").result, accept())
    assert call(server, "priced", extra).text == "accept"
    extra = retry(call(server, "priced").result, accept())
    os.environ["PRICE"] = "100"
    again = call(server, "priced", extra).result
    assert again["inputRequests"]["pay"]["params"]["message"] == "Pay 100?"


def test_only_a_published_key_can_be_answered_without_state(server):
    os.environ["PRICE"] = "1"
    assert call(server, "priced", {"inputResponses": {"pay": accept()}}).text == "accept"
    for name, arguments in ("book", {}), ("delete", {"id": "7"}):
        keys = call(server, name, **arguments).result["inputRequests"]
        ahead = {"inputResponses": dict.fromkeys(keys, accept(**DAY))}
        assert call(server, name, ahead, **arguments).result["inputRequests"] == keys


def test_a_client_that_cannot_be_asked_is_told_so_and_a_tool_can_test_for_it(server):
    reply = server.call("book", capabilities={"elicitation": {"url": {}}})
    assert reply.code == (400, -32021)
    assert reply.error["data"] == {"requiredCapabilities": {"elicitation": {}}}
    assert "Use a newer client" in server.call("book", revision=LEGACY[0]).failure
    assert server.call("able", capabilities={"elicitation": {}, "roots": {}}).value == [
        "elicit",
        "roots",
    ]
    assert server.call("able", revision=LEGACY[0]).text == "[]"


def test_without_a_key_the_server_says_what_to_set(serve):
    assert "COLDCALL_STATE_KEY" in call(serve("travel"), "book").failure


def test_a_resource_can_ask_and_is_then_not_cached(server):
    params = {"uri": "x://asking"}
    asked = server.rpc("resources/read", params, capabilities=ALL).result
    result = server.rpc("resources/read", params | retry(asked, accept(value="Ada"))).result
    assert (result["contents"][0]["text"], result["ttlMs"]) == ("Ada", 0)


@pytest.mark.parametrize(
    ("form", "content", "outcome"),
    [
        ("bool", {"value": False}, "kept"),
        ("bool", {"value": True}, "deleted"),
        ("optional", {"value": False}, "kept"),
        ("record", {"sure": False}, "kept"),
        ("record", {}, "kept"),
        ("record", {"sure": True}, "deleted"),
        ("schema", {"sure": False, "more": True}, "kept"),
        ("schema", {}, "kept"),
        ("schema", {"sure": True}, "deleted"),
        ("int", {"value": 0}, "deleted"),
        ("str", {"value": ""}, "deleted"),
        ("order", {"wrapped": False}, "deleted"),
    ],
)
def test_the_answer_to_a_yes_or_no_is_true_only_for_yes(serve, form, content, outcome):
    server = serve("deleting", env=KEY)
    extra = retry(call(server, "delete", form=form).result, accept(**content))
    assert call(server, "delete", extra, form=form).value == [outcome, "accept"]


def test_an_answer_is_no_tuple():
    assert not isinstance(Answer("accept", 1), tuple)
