"""A task is judged again when it runs and when it is read, and its status is true."""

import os
import sys

import pytest

from coldcall import Caller
from coldcall.core.auth.gate import FixedGate
from coldcall.tooling.build.stack import read_template
from coldcall.tooling.local.sqlite import FOLDER, LocalStore
from deliveries import QUICK, Stack
from support import REPOSITORY, outcome_of


@pytest.fixture
def deploy(project, tmp_path):
    store = LocalStore(tmp_path / FOLDER)
    gate = FixedGate(Caller("ann"))
    return lambda: Stack(project("guarded", QUICK), store=store, data=store, gate=gate)


def module():
    return sys.modules["tools.main"]


def stored(tmp_path):
    return "report" in outcome_of(tmp_path, "users", "data", "ann", "--local")[1]


def test_hooks_guard_a_result(deploy):
    stack = deploy()
    id = stack.start(report="a")
    stack.deliver()
    assert stack.call("background_task", {"task_id": id}).text == "classified"
    module().refused.append("a")
    assert stack.task(id).error["message"] == "Not any more."
    for action in "wait", "cancel":
        reply = stack.call("background_task", {"task_id": id, "action": action})
        assert reply.failure == "Not any more."


def test_a_queued_task_fails_if_its_tool_has_gained_groups(deploy, tmp_path):
    id = deploy().start(report="a")
    os.environ["GROUPS_TODAY"] = "staff"
    deploy().deliver()
    del os.environ["GROUPS_TODAY"]
    assert (deploy().status(id), stored(tmp_path)) == ("failed", False)


@pytest.mark.parametrize("when", ["queued", "running"])
def test_a_task_stores_nothing_for_a_user_who_has_been_erased(deploy, tmp_path, when):
    def erase():
        assert outcome_of(tmp_path, "users", "erase", "ann", "--local", "--yes")[0] == 0

    stack = deploy()
    id = stack.start(report="a")
    erase() if when == "queued" else module().during.append(erase)
    stack.deliver()
    assert ("data erased" in stack.task(id).body, stored(tmp_path)) == (True, False)
    module().during.clear()
    id = stack.start(report="b")
    stack.deliver()
    assert (stack.status(id), stored(tmp_path)) == ("completed", True)


@pytest.mark.parametrize(("heeds", "status"), [(True, "cancelled"), (False, "completed")])
def test_a_running_task_is_cancelled_only_once_it_has_stopped(deploy, heeds, status):
    stack, seen = deploy(), []
    id = stack.start(report="a", heeds=heeds)
    module().during += [lambda: stack.task(id, "cancel"), lambda: seen.append(stack.status(id))]
    stack.deliver()
    assert (seen, stack.status(id)) == (["working"], status)


def test_a_reader_queues_a_task_again_if_its_message_is_lost(deploy, advance):
    stack = deploy()
    id = stack.start(report="a")
    stack.store.finish(stack.store.receive(60)[0])
    advance(31)
    assert [stack.status(id) for _ in range(3)] == ["working"] * 3
    assert (stack.deliver(), stack.store.receive(60)) == (True, None)
    assert stack.status(id) == "completed"


def test_the_deployed_worker_knows_who_may_call():
    functions = read_template(REPOSITORY)["Resources"]
    variables = functions["WorkerFunction"]["Properties"]["Environment"]["Variables"]
    assert variables.keys() == {"COLDCALL_AUTH", "COLDCALL_REQUIRED_GROUPS"}
