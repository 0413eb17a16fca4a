"""A task when its rules tighten, its answers are stale, or the store fails at a bad moment."""

import os

import pytest

from answers import accept
from coldcall.core.storage.table import StoreError
from deliveries import QUICK, Stack, down
from support import LEGACY


@pytest.fixture
def stack(project):
    return Stack(project("jobs", QUICK))


@pytest.mark.parametrize("id", ["a#b", "a" * 65])
def test_what_cannot_be_an_id_is_not_looked_up(stack, id):
    stack.store.before["read"] = down()
    assert stack.task(id).code == (200, -32602)


def test_a_task_is_held_to_todays_rules_too(project, issuer):
    os.environ["GROUPS_TODAY"] = ""
    stack = Stack(project("tightened", QUICK), issuer.env)
    stack.token = token = issuer.token()
    id = stack.start()
    os.environ["GROUPS_TODAY"] = "staff"
    stack = Stack(project("tightened", QUICK), issuer.env, stack.store)
    stack.token = token
    assert stack.task(id).code == (200, -32602)
    stack.token = issuer.token(groups=["staff"])
    assert stack.status(id) == "working"


def test_a_task_that_ran_although_its_message_seemed_to_fail_stands(stack):
    def arrive_and_fail(body):
        stack.deliver(body)
        raise StoreError("down")

    stack.store.send = arrive_and_fail
    assert stack.status(stack.start()) == "completed"


def test_an_answer_to_another_round_does_not_count(stack):
    id = stack.start("hesitant")
    stack.deliver()
    [key] = stack.task(id).result["inputRequests"]
    stack.task(id, "update", inputResponses={f"9{key}": accept()})
    assert stack.status(id) == "input_required"


def test_the_caller_learns_the_id_although_waiting_fails(stack):
    stack.store.before["send"] = lambda: stack.store.before.update(read=down())
    id = stack.call("job", revision=LEGACY[0]).text.split('"')[1]
    stack.store.before.clear()
    assert stack.status(id) == "working"


def test_waiting_ends_in_time_to_give_the_id(project):
    stack = Stack(project("jobs", "task_wait_seconds = 5"))
    stack.seconds = 2
    assert "still running" in stack.call("job", revision=LEGACY[0]).text


def test_arguments_that_no_longer_fit_end_a_task_with_a_result(stack, project):
    id = stack.start(text="a")
    stack = Stack(project("jobs_redeployed", 'invalid_arguments = "error"'), store=stack.store)
    stack.deliver()
    assert "not a parameter" in stack.task(id).result["result"]["content"][0]["text"]
