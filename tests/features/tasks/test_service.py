"""What a client sees of a task: starting it, reaching it and answering its questions."""

import re

import pytest

from answers import accept
from coldcall.core.storage.table import StoreError
from deliveries import QUICK, TASKS, Stack, down
from support import LEGACY


@pytest.fixture
def stack(project):
    return Stack(project("jobs", QUICK))


def test_bad_arguments_make_no_task(stack):
    assert stack.call("job", {"text": 1.5}, capabilities=TASKS).failure
    assert stack.store.receive(1) is None


def test_arguments_and_results_may_be_larger_than_an_item(stack):
    id, too_large = stack.start(text="é" * 400_000), stack.start(text='"' * 1_500_000)
    assert stack.deliver() and stack.deliver()
    assert stack.task(id).result["result"]["structuredContent"]["text"] == "é" * 400_000
    assert "paging" in stack.task(too_large).result["result"]["content"][0]["text"]


def test_a_failed_enqueue_leaves_nothing_behind(stack):
    stack.store.before["send"] = down()
    assert "unavailable" in stack.call("job", {"text": "x" * 9000}, capabilities=TASKS).failure
    assert stack.store._run("SELECT key FROM items") == []


def test_a_task_that_cannot_be_withdrawn_is_acknowledged_so_that_nobody_repeats_it(stack):
    def lose_the_reply():
        stack.store.before = {"read": down(1)}
        raise StoreError("down")

    stack.store.before["send"] = lose_the_reply
    assert stack.status(stack.start()) == "working"


def test_only_its_creator_can_reach_a_task_and_no_token_is_stored(project, issuer):
    stack = Stack(project("jobs", QUICK), issuer.env)
    stack.token = own = issuer.token(groups=["staff"])
    id = stack.start("staff")
    for other in {"sub": "eve"}, {"client_id": "other"}, {"groups": []}:
        stack.token = issuer.token(**{"groups": ["staff"]} | other)
        for method in "get", "update", "cancel":
            assert stack.task(id, method).body == stack.task("0" * 40, method).body
        assert "no such task" in stack.call("background_task", {"task_id": id}).failure
    stack.token = own
    stack.deliver()
    assert stack.task(id).result["result"]["structuredContent"]["by"] == "ada"
    assert own.split(".")[2].encode() not in (stack.root / "store/store.sqlite").read_bytes()


def test_questions_come_before_the_task_and_in_the_middle_of_it(stack):
    extra = {}
    for answer in accept(), accept(value="Ada"):
        asked = stack.call("asking", {}, extra, capabilities=TASKS).result
        extra = {
            "inputResponses": dict.fromkeys(asked["inputRequests"], answer),
            "requestState": asked["requestState"],
        }
    id = stack.call("asking", {}, extra, capabilities=TASKS).result["taskId"]
    keys = []
    for answer in accept(value="old"), accept(value=36):
        stack.deliver()
        keys += stack.task(id).result["inputRequests"]
        stack.store.before["send"] = down(1)
        assert stack.task(id, "update", inputResponses={keys[-1]: answer}).result
        assert stack.status(id) == "working"  # This poll sends the message that was lost.
    stack.deliver()
    assert stack.task(id).result["result"]["content"][0]["text"] == "Ada is 36"
    assert (len(set(keys)), stack.runs) == (2, 3)


def test_a_client_without_the_extension_gets_a_handle_and_one_tool(stack):
    def attend(**arguments):
        return stack.call("background_task", {"task_id": id} | arguments, revision=LEGACY[0])

    assert "outputSchema" not in stack.tools()["job"]
    id = re.search(r'task_id "(\w+)"', stack.call("job", {"text": "a"}, revision=LEGACY[0]).text)[1]
    assert "still running" in attend(action="read").text
    stack.deliver()
    assert attend().value == attend(action="cancel").value == {"text": "a", "by": ""}

    id = stack.call("job").value["task_id"]
    assert "is cancelled" in attend(action="cancel").text
    assert "is cancelled" in attend().failure
    assert stack.rpc("tasks/get", {"taskId": id}).code == stack.call("strict").code == (400, -32021)
    assert "extension" in stack.call("strict", revision=LEGACY[0]).failure


def test_the_generated_tool_relays_a_question(stack):
    forms = {"capabilities": {"elicitation": {}}}
    id = stack.call("hesitant", **forms).value["task_id"]
    stack.deliver()
    arguments = {"task_id": id, "action": "read"}
    asked = stack.call("background_task", arguments, **forms).result
    extra = {
        "inputResponses": dict.fromkeys(asked["inputRequests"], accept()),
        "requestState": asked["requestState"],
    }
    assert "still running" in stack.call("background_task", arguments, extra, **forms).text
    stack.deliver()
    assert stack.status(id) == "completed"


def test_without_the_table_a_tool_that_needs_it_says_so(serve):
    server = serve("jobs")
    assert "Tasks=true" in server.call("job").failure
    assert "Tasks=true" in server.call("limited").failure
