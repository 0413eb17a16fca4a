"""What an allowance counts, that every hook has its say, and what a late call may still do."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from answers import accept, call, retry
from coldcall.tooling.local.events import http_event
from deliveries import TASKS, Stack
from support import request


@pytest.fixture
def stack(project, issuer, advance):
    advance(86_400 - time.time() % 86_400)
    stack = Stack(project("steps", "allow_anonymous = true\ntimeout_seconds = 10"), issuer.env)
    stack.token = issuer.token(exp=2**32)
    return stack


def test_an_allowance_is_one_users_for_one_tool_and_the_whole_window(stack, issuer, advance):
    assert stack.call("limited").text == stack.call("other").text == "ok"
    stack.token = issuer.token(client_id="another", exp=2**32)
    assert "Rate limit" in stack.call("limited").failure
    advance(86_000)
    stack.store.write("sweeps what has expired", b"", 2**32, 0)
    assert "Rate limit" in stack.call("limited").failure


def test_anonymous_callers_are_counted_by_address(stack):
    def call_from(address):
        message, headers = request("tools/call", {"name": "limited"})
        event = http_event("POST", "/mcp", headers.items(), json.dumps(message))
        event["requestContext"]["http"]["sourceIp"] = address
        return stack.invoke(event)

    assert call_from("192.0.2.1").text == call_from("192.0.2.2").text == "ok"
    assert "Rate limit" in call_from("192.0.2.1").failure


def test_a_call_is_counted_only_once_it_is_confirmed(stack):
    asked = call(stack, "confirmed").result
    assert call(stack, "confirmed", retry(asked, accept())).text == "ok"


def test_a_call_that_is_out_of_time_starts_no_task(stack, advance):
    stack.store.before["count"] = lambda: advance(11)
    with ThreadPoolExecutor(1) as pool:  # Off the main thread, no alarm stops the call first.
        reply = pool.submit(stack.call, "queued", capabilities=TASKS).result()
    assert "ran out of time" in reply.failure
    assert stack.store.receive(1) is None


def test_every_before_hook_runs_in_order(stack):
    assert stack.call("seen", {"marks": ""}).text == "ab"


def test_a_hook_can_replace_a_result_with_an_empty_one(stack):
    assert stack.call("secret").text == ""


def test_a_hook_that_passes_a_timeout_on_leaves_its_message(serve):
    assert "ran out of time" in serve("steps", "timeout_seconds = 0.2").call("stuck").failure


def test_an_interrupted_completion_retires_the_instance(serve):
    server = serve("steps", "timeout_seconds = 0.2")
    ref, argument = {"type": "ref/prompt", "name": "write"}, {"name": "topic", "value": ""}
    reply = server.rpc("completion/complete", {"ref": ref, "argument": argument})
    assert "ran out of time" in reply.error["message"]
    assert server.application.spoiled


def test_a_tool_and_a_prompt_of_one_name_share_no_function_and_no_allowance(project):
    stack = Stack(project("namesakes", 'rate_limit = "1/day"'))
    assert stack.call("write").text == "tool"
    ref, argument = {"type": "ref/prompt", "name": "write"}, {"name": "topic", "value": ""}
    reply = stack.rpc("completion/complete", {"ref": ref, "argument": argument})
    assert reply.result["completion"]["values"] == ["tea"]
