"""A task reaches one final state, whatever befalls its deliveries and its worker."""

import pytest

from deliveries import QUICK, TASKS, Stack, down
from support import LEGACY, dev_server, eventually


@pytest.fixture
def stack(project):
    return Stack(project("jobs", QUICK))


@pytest.fixture
def meanwhile(stack, monkeypatch):
    """Say what happens when a tool of projects/jobs.py pauses."""
    return lambda action: monkeypatch.setattr("tools.main.meanwhile", action)


def test_a_task_is_stored_first_and_runs_once_however_often_it_is_delivered(stack):
    id = stack.start(text="a")
    assert (stack.status(id), stack.runs) == ("working", 0)
    assert stack.deliver() and stack.deliver(stack.body)
    done = stack.task(id).result
    assert (done["status"], done["ttlMs"], stack.runs) == ("completed", 86_400_000, 1)
    assert done["result"]["structuredContent"] == {"text": "a", "by": ""}


def test_a_delivery_during_the_run_is_put_back(stack, meanwhile):
    stack.start("pausing")
    outcomes = []
    meanwhile(lambda: outcomes.append(stack.deliver(stack.body)))
    assert stack.deliver()
    assert (outcomes, stack.runs) == ([False], 1)


def test_progress_becomes_the_status_message(stack, meanwhile):
    id = stack.start("reporting")

    def see(message):
        eventually(lambda: stack.task(id).result.get("statusMessage") == message, 5)

    meanwhile(see)
    stack.deliver()
    assert not stack.task(id).result["result"].get("isError")


@pytest.mark.parametrize(("name", "runs"), [("slow", 1), ("safe_slow", 3)])
def test_a_time_out_fails_the_task_and_reruns_only_what_is_idempotent(stack, name, runs):
    id = stack.start(name, seconds=9)
    while message := stack.store.receive(60):
        stack.deliver(message[1], seconds=0.4)
    task = stack.task(id).result
    assert (task["status"], stack.runs) == ("failed", runs)
    assert "ran out of time" in task["error"]["message"]


@pytest.mark.parametrize(
    ("name", "status", "runs"), [("pausing", "failed", 1), ("safe_pausing", "completed", 2)]
)
def test_a_result_that_cannot_be_stored_ends_with_the_lease(
    stack, meanwhile, advance, name, status, runs
):
    id = stack.start(name)
    meanwhile(lambda: stack.store.before.update(write=down()))
    assert not stack.deliver(seconds=1.5)
    stack.store.before.clear()
    meanwhile(lambda: stack.store.before.update(write=down(2)))
    assert stack.status(id) == "working"
    advance(40)
    stack.status(id)
    assert stack.deliver(stack.body)
    assert (stack.status(id), stack.runs) == (status, runs)


def test_a_task_that_no_worker_takes_fails_and_then_expires(stack, advance):
    id = stack.start()
    advance(6 * 3600 + 1)
    assert "No worker" in stack.task(id).result["statusMessage"]
    assert stack.deliver() and stack.runs == 0
    advance(86_400)
    assert stack.task(id).code == (200, -32602)


def test_a_cancellation_that_races_with_completion_gives_one_final_state(stack, meanwhile):
    def cancel_at_the_last_moment():
        del stack.store.before["write"]
        stack.task(id, "cancel")

    meanwhile(lambda: stack.store.before.update(write=cancel_at_the_last_moment))
    id = stack.start("pausing")
    stack.deliver()
    assert (stack.status(id), "result" in stack.task(id).result) == ("completed", True)

    finished = stack.start()
    stack.deliver()
    stack.task(finished, "cancel")
    assert stack.status(finished) == "completed"


def test_a_cancelled_task_is_not_started_and_a_running_one_is_told(stack, meanwhile):
    stack.task(stack.start(), "cancel")
    assert stack.deliver() and stack.runs == 0
    id = stack.start("watchful")
    meanwhile(lambda: stack.task(id, "cancel"))
    assert stack.deliver() and stack.runs == 2


def test_a_worker_waits_out_a_short_outage_before_it_begins(stack):
    id = stack.start()
    stack.store.before["read"] = down(2)
    assert stack.deliver()
    assert stack.status(id) == "completed"


def test_a_task_from_before_a_deployment_finishes_or_fails_clearly(stack, project):
    removed, changed, kept = stack.start("safe"), stack.start(text="a"), stack.start()
    stack = Stack(project("jobs_redeployed", QUICK), store=stack.store)
    assert stack.deliver() and stack.deliver() and stack.deliver()
    assert "removed safe" in stack.task(removed).result["statusMessage"]
    assert "not a parameter" in stack.task(changed).result["result"]["content"][0]["text"]
    assert stack.status(kept) == "completed"


def test_coldcall_dev_runs_tasks_and_outlives_their_workers(project, tmp_path):
    root = project("jobs")

    def final(id):
        task = server.rpc("tasks/get", {"taskId": id}, capabilities=TASKS).result
        return task["status"] != "working" and task

    def start(name, **arguments):
        return server.call(name, arguments, capabilities=TASKS).result["taskId"]

    with dev_server(root, tmp_path / "log") as server:
        assert server.call("job", {"text": "a"}, revision=LEGACY[0]).value["text"] == "a"
        killed = start("dying")
        assert "outcome is unknown" in eventually(lambda: final(killed))["statusMessage"]
        once = start("dying_once")
        assert eventually(lambda: final(once))["status"] == "completed"
        interrupted = start("slow", seconds=60)
        eventually(lambda: (root / "runs").read_text().count("ran") == 5)
    with dev_server(root, tmp_path / "log") as server:
        assert [final(id)["status"] for id in (once, interrupted)] == ["completed", "failed"]
