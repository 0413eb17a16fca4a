"""The rules of a lasting connection, with no pipe or process."""

from types import SimpleNamespace

import pytest

from coldcall.core.protocol.errors import InvalidRequest, ProtocolError
from coldcall.core.protocol.session import Session
from coldcall.core.protocol.subscriptions import Subscriptions
from support import LEGACY, META, MODERN, request

MANIFEST = SimpleNamespace(capabilities={"resources": {}}, entries=lambda kind: [])
QUESTION = {"method": "elicitation/create", "params": {"mode": "url"}}
ASKING = {
    "result": {
        "resultType": "input_required",
        "inputRequests": {"q": QUESTION},
        "requestState": "s",
    }
}
CANCEL = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}


@pytest.fixture
def note():
    return {"text": "one"}


@pytest.fixture
def subscriptions(note):
    return Subscriptions(MANIFEST, lambda uri, client: {"result": {"contents": [note]}})


@pytest.fixture
def session(subscriptions):
    return Session(subscriptions)


def begin(session, method="tools/call", params=None, revision=LEGACY[0]):
    return session.receive(request(method, params, revision)[0])


def test_what_a_legacy_client_said_is_remembered_for_legacy_requests_only(session):
    opening = {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}}
    session.finish(begin(session, "initialize", opening))
    for level in "error", "loud":
        session.finish(begin(session, "logging/setLevel", {"level": level}))
    session.finish(legacy := begin(session))
    assert legacy.client.revision.name == "2025-06-18"
    assert (legacy.client.capabilities, legacy.client.log_level) == ({"roots": {}}, "error")
    modern = begin(session, revision=MODERN)
    assert (modern.client.capabilities, modern.client.log_level) == ({}, None)


def test_an_id_is_taken_until_its_request_ends_and_a_cancelled_one_gets_no_reply(session):
    flight = begin(session)
    assert session.receive(CANCEL) is None
    with pytest.raises(InvalidRequest, match="still being answered"):
        begin(session)
    assert not session.finish(flight)
    assert session.finish(begin(session))


def test_a_legacy_clients_answer_becomes_a_retry(session):
    flight = begin(session, params={"name": "t"})
    asked = session.ask(flight, flight.questions(ASKING)["q"])
    assert asked["params"]["elicitationId"]
    for id, action in ("other", "cancel"), (asked["id"], "accept"), (asked["id"], "decline"):
        assert session.receive({"id": id, "result": {"action": action}}) is None
    flight.retry(ASKING, {"q": session.answer(flight, asked)})
    answers = {"q": {"action": "accept"}}
    assert flight.message.params == {"name": "t", "inputResponses": answers, "requestState": "s"}
    with pytest.raises(ProtocolError, match="did not answer elicitation/create"):
        session.answer(flight, session.ask(flight, QUESTION))


def test_a_modern_client_is_left_to_retry_by_itself(session):
    assert begin(session, revision=MODERN).questions(ASKING) is None


def test_rounds_of_questions_are_limited(session):
    flight = begin(session)
    for _ in range(31):
        flight.retry(ASKING, {})
    with pytest.raises(ProtocolError, match="after 32 rounds"):
        flight.retry(ASKING, {})


@pytest.mark.parametrize("cancelled_early", [False, True])
def test_a_subscription_lasts_from_its_acknowledgement_to_its_cancellation(
    session, subscriptions, note, cancelled_early
):
    def changes_after(text):
        note["text"] = text
        return [change["params"] for change in subscriptions.resource_changes()]

    wanted = {"resourceSubscriptions": ["x://note"]}
    flight = begin(session, "subscriptions/listen", {"notifications": wanted}, MODERN)
    acknowledgement = subscriptions.handle(flight.message, flight.client, MANIFEST)
    assert acknowledgement["params"]["notifications"] == wanted
    assert changes_after("two") == []
    if cancelled_early:
        session.receive(CANCEL)
    session.finish(flight)
    update = {"uri": "x://note", "_meta": {META + "subscriptionId": 1}}
    assert changes_after("two") == ([] if cancelled_early else [update])
    assert changes_after("two") == []
    session.receive(CANCEL)
    assert changes_after("three") == []
