"""Whose a task, a state, a confirmation and an allowance are, and that each is used once."""

import itertools
import os
import re
import sys
import time

import pytest

from coldcall.core.storage.table import StoreError
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from support import META, Endpoint

TASKS = {"capabilities": {"extensions": {META + "tasks": {}}}}
FORMS = {"capabilities": {"elicitation": {}}}
BY_TENANT = 'identity_claims = ["tenant"]'


@pytest.fixture
def store(tmp_path):
    return LocalStore(tmp_path)


@pytest.fixture
def deploy(project, issuer, store):
    """Each deployment has the same table and keys."""

    def deploy(settings="", store=store):
        env = issuer.env | {"COLDCALL_STATE_KEY": "k"}
        server = Endpoint(project("tenants", settings), env, store=store)
        server.token = issuer.token(tenant="a", scope="audit", exp=2**32)
        return server

    return deploy


def start(server, name="job", **arguments):
    return server.call(name, arguments, **TASKS).result["taskId"]


def work(server, store, seconds=30):
    event = queue_event("m", store.receive(60)[1])
    assert server.application.handle(event, LambdaContext(seconds)) == {"batchItemFailures": []}


def get(server, id):
    return server.rpc("tasks/get", {"taskId": id}, **TASKS)


def answer(server, asked, name="ask", value="a"):
    accepted = {"action": "accept", "content": {"value": value}}
    responses = dict.fromkeys(asked["inputRequests"] if value else (), accepted)
    extra = {"requestState": asked["requestState"], "inputResponses": responses}
    return server.call(name, {}, extra, **FORMS)


def confirmation(server, **arguments):
    return {
        "confirmation": re.search(r"confirmation=(\S+)", server.call("delete", arguments).failure)[
            1
        ]
    }


@pytest.mark.parametrize("other", [{"tenant": "b"}, {}, {"tenant": ["a"]}])
def test_identity_claims_keep_tenants_with_one_subject_apart(deploy, issuer, other):
    server = deploy(BY_TENANT)
    id, asked, token = start(server), server.call("ask", **FORMS).result, confirmation(server)
    assert server.call("daily").text == "ok"

    own, server.token = server.token, issuer.token(**other)
    assert get(server, id).code == answer(server, asked).code == (200, -32602)
    assert "First ask the user" in server.call("delete", token).failure
    assert server.call("daily").text == "ok"

    server.token = own
    assert get(server, id).result["status"] == "working"
    assert answer(server, asked).result["resultType"] == "input_required"
    assert server.call("delete", token).text == "deleted"
    assert "Rate limit" in server.call("daily").failure


@pytest.mark.parametrize(("before", "after"), [("", BY_TENANT), (BY_TENANT, "")])
def test_a_task_stays_its_tenants_when_the_setting_changes(deploy, issuer, before, after):
    id, server = start(deploy(before)), deploy(after)
    assert get(server, id).result["status"] == "working"
    server.token = issuer.token(tenant="b")
    assert get(server, id).code == (200, -32602)


def test_state_from_before_the_setting_opens(deploy):
    asked = deploy().call("ask", **FORMS).result
    assert answer(deploy(BY_TENANT), asked).result["resultType"] == "input_required"


def test_a_task_keeps_the_rules_that_it_was_accepted_under(deploy, store, issuer):
    server = deploy()
    id = start(server, "audit_log")
    work(server, store)
    os.environ["AUDIT_NAME"] = "trail"
    server = deploy()
    assert get(server, id).result["result"]["content"][0]["text"] == "hush"
    server.token = issuer.token(tenant="a")
    assert get(server, id).code == (200, -32602)


def test_only_a_new_answer_starts_a_new_period(deploy, advance):
    server = deploy("state_seconds = 60")
    asked = server.call("ask", **FORMS).result
    advance(50)
    resent, answered = answer(server, asked, value=None).result, answer(server, asked).result
    advance(50)
    assert answer(server, resent).code == (200, -32602)
    assert answer(server, answered, value="b").text == "ab"


def test_a_confirmation_serves_one_run(deploy):
    server = deploy()
    token = confirmation(server)
    assert server.call("delete", token).text == "deleted"
    assert "has been used" in server.call("delete", token).failure


def test_one_confirmation_lasts_for_all_the_rounds_of_its_run(deploy):
    server, roots = deploy(), {"capabilities": {"roots": {}}}
    arguments = confirmation(server, roots=True) | {"roots": True}
    asked = server.call("delete", arguments, **roots).result
    responses = dict.fromkeys(asked["inputRequests"], {"roots": []})  # noqa: RUF024
    extra = {"requestState": asked["requestState"], "inputResponses": responses}
    assert server.call("delete", arguments, extra, **roots).text == "deleted 0"
    assert "has been used" in server.call("delete", arguments, extra, **roots).error["message"]


def test_a_question_is_asked_whatever_catches_it(deploy):
    server = deploy()
    asked = server.call("ask_together", **FORMS).result
    assert (len(asked["inputRequests"]), sys.modules["tools.main"].runs) == (2, [])
    assert answer(server, asked, "ask_together").value == ["a", "a"]
    asked = server.call("ask_and_swallow", **FORMS).result
    assert answer(server, asked, "ask_and_swallow").text == "a"


def test_a_second_delivery_under_the_same_request_id_does_not_run_it_again(deploy, store):
    server, context = deploy(), LambdaContext(30)
    start(server)
    event, module = queue_event("m", store.receive(60)[1]), sys.modules["tools.main"]
    module.meanwhile.append(lambda: server.application.handle(event, context))
    server.application.handle(event, context)
    assert module.runs == ["job"]


@pytest.mark.parametrize("operation", ["write", "read"])
def test_a_large_result_resumes_where_the_table_throttled_it(deploy, store, operation):
    real, turns = getattr(store, operation), itertools.cycle([0, 0, 0, 0, 1, 1])

    def throttled(key, *arguments):
        if key.startswith("part#") and next(turns):
            raise StoreError("throttled")
        return real(key, *arguments)

    setattr(store, operation, throttled)
    server = deploy()
    id = start(server, size=2_000_000)
    work(server, store, seconds=5)
    assert len(get(server, id).result["result"]["content"][0]["text"]) == 2_000_000


def test_an_errors_data_is_encoded_as_a_result_is(deploy, store):
    server, error = deploy(), {"code": -32603, "message": "no ?", "data": {"a": 1.5}}
    id = start(server, "refuse", data="decimal")
    work(server, store)
    assert get(server, id).result["error"] == error
    assert server.call("refuse_now", {"data": "decimal"}).error == error


@pytest.mark.parametrize(("data", "cause"), [("object", "no JSON form"), ("large", "larger than")])
def test_an_error_that_cannot_be_sent_names_the_cause(deploy, store, data, cause):
    server = deploy()
    id = start(server, "refuse", data=data)
    work(server, store)
    assert cause in get(server, id).body
    assert cause in server.call("refuse_now", {"data": data}).body


def test_a_call_that_the_queue_refused_is_not_counted(deploy, store):
    def refuse(message):
        del store.send
        raise StoreError("down")

    server, store.send = deploy(), refuse
    assert "unavailable" in server.call("daily_job", **TASKS).failure
    assert start(server, "daily_job")
    assert "Rate limit" in server.call("daily_job", **TASKS).failure


def ask_in_a_task(server, store):
    started = server.call("quote", capabilities=TASKS["capabilities"] | FORMS["capabilities"])
    work(server, store)
    return started.result["taskId"]


def update(server, id, value):
    accepted = {"action": "accept", "content": {"value": value}}
    responses = dict.fromkeys(get(server, id).result["inputRequests"], accepted)
    return server.rpc("tasks/update", {"taskId": id, "inputResponses": responses}, **TASKS)


def test_a_task_goes_on_with_the_rights_of_the_token_that_answers(deploy, store, issuer):
    server = deploy()
    server.token = issuer.token(role="admin", groups=["admins"])
    id = ask_in_a_task(server, store)
    server.token = issuer.token(role="viewer")
    update(server, id, 1)
    work(server, store)
    assert get(server, id).result["result"]["structuredContent"] == ["viewer", []]


def test_each_run_of_a_task_counts_and_a_refused_answer_can_be_sent_later(deploy, store, advance):
    advance(3601 - time.time() % 3600)
    server = deploy()
    id = ask_in_a_task(server, store)
    update(server, id, "not a number")
    work(server, store)
    assert re.search("Rate limit.*do not start it again", update(server, id, 1).error["message"])
    assert (store.receive(60), sys.modules["tools.main"].runs) == (None, ["quote"] * 2)
    advance(3600)
    update(server, id, 1)
    work(server, store)
    assert get(server, id).result["status"] == "completed"


def test_an_answer_that_was_not_stored_is_not_counted(deploy, store):
    def refuse(*arguments):
        del store.write
        raise StoreError("down")

    server = deploy()
    id = ask_in_a_task(server, store)
    store.write = refuse
    assert "unavailable" in update(server, id, 1).error["message"]
    server.rpc("tasks/update", {"taskId": id, "inputResponses": {"other": {}}}, **TASKS)
    update(server, id, 1)
    work(server, store)
    assert get(server, id).result["status"] == "completed"
