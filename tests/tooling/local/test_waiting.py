"""Calls and tasks that have to wait for a worker."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import META, Remote, eventually, records, request, running

HERE = Path(__file__).parent
UNPARSABLE = (HERE / "projects/stdio_unparsable.txt").read_text()
EXIT = (HERE / "projects/stdio_exit.py").read_text()
TASKS = {"extensions": {META + "tasks": {}}}
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


def two_workers(root, *arguments):
    return [sys.executable, "-P", HERE / "two_workers.py", "-C", root, *arguments]


def line(id, tool, **arguments):
    message, _ = request("tools/call", {"name": tool, "arguments": arguments})
    return json.dumps(message | {"id": id}) + "\n"


def started(root):
    return {path.stem for path in root.glob("*.started")}


def test_a_call_that_is_cancelled_while_it_waits_never_starts(project):
    root = project("gated")
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": "c"}}
    with subprocess.Popen(two_workers(root, "stdio"), **PIPES) as process:
        print(*(line(id, "hold", name=id) for id in "ab"), file=process.stdin, flush=True)
        eventually(lambda: started(root) == {"a", "b"})
        # A bad line is answered at once, which shows that the lines before it have been read.
        print(line("c", "hold", name="c"), json.dumps(cancel), "\n{", file=process.stdin)
        process.stdin.flush()
        assert "error" in process.stdout.readline()
        (root / "open").touch()
        output, _ = process.communicate(timeout=30)
    assert {reply["id"] for reply in records(output)} == started(root) == {"a", "b"}


def test_piped_calls_are_all_answered_though_together_they_outlast_the_timeout(project):
    arguments = two_workers(project("gated", "timeout_seconds = 1"), "stdio")
    lines = "".join(line(id, "nap", seconds=0.2) for id in range(32))
    done = subprocess.run(arguments, input=lines, capture_output=True, text=True, timeout=60)
    texts = [reply["result"]["content"][0]["text"] for reply in records(done.stdout)]
    assert (texts, done.returncode) == (["rested"] * 32, 0)


@pytest.fixture
def queue(project, tmp_path):
    """`dev`, with one task running and another queued behind it."""
    files = {"tools/policy.py": (HERE / "projects/policy.py").read_text()}
    root, log = project("gated", files=files), tmp_path / "log"
    with running(two_workers(root, "dev", "--port", "0"), log):
        server = Remote(eventually(lambda: re.search(r"at (http\S+)\n", log.read_text()))[1])
        server.root = root
        server.first = server.call("job", {"name": "a"}, capabilities=TASKS).result["taskId"]
        server.second = server.call("job", {"name": "b"}, capabilities=TASKS).result["taskId"]
        eventually(lambda: started(root) == {"a"})
        yield server


def status(server, id):
    return server.rpc("tasks/get", {"taskId": id}, capabilities=TASKS).result


def ending(server, id):
    eventually(lambda: status(server, id)["status"] != "working")
    return status(server, id)


@pytest.mark.parametrize(
    ("file", "error"),
    [
        ("main.py", UNPARSABLE),
        ("policy.py", UNPARSABLE),
        ("main.py", EXIT),
    ],
    ids=["its module", "a hook", "no build"],
)
def test_a_queued_task_waits_while_the_code_is_broken(queue, file, error):
    module = queue.root / "tools" / file
    sound = module.read_text()
    module.write_text(sound + error)
    (queue.root / "open").touch()
    if file == "policy.py":  # A result is not served while a hook cannot judge it.
        eventually(
            lambda: (
                "error" in queue.rpc("tasks/get", {"taskId": queue.first}, capabilities=TASKS).json
            )
        )
    else:
        assert ending(queue, queue.first)["status"] == "completed"
    time.sleep(0.7)
    assert status(queue, queue.second)["status"] == "working"
    assert "background_task" in queue.tools()
    module.write_text(sound)
    assert ending(queue, queue.second)["result"]["content"][0]["text"] == "b"


def test_a_queued_task_fails_if_its_module_is_deleted_though_another_is_broken(queue):
    (queue.root / "tools/other.py").write_text(UNPARSABLE)
    (queue.root / "tools/main.py").unlink()
    (queue.root / "open").touch()
    assert "removed job" in ending(queue, queue.second)["statusMessage"]
