"""`coldcall stdio`, as a child process."""

import json
import queue
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from browser import Browser, upload
from support import (
    LEGACY,
    META,
    MODERN,
    REPOSITORY,
    REVISIONS,
    Remote,
    coldcall,
    command,
    eventually,
    request,
)

PROJECTS = Path(__file__).parent / "projects"


class Session:
    def __init__(self, root, revision):
        self.root, self.revision, self._lines = root, revision, queue.SimpleQueue()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command(root, "stdio"), **pipes)
        threading.Thread(target=lambda: [*map(self._lines.put, self.process.stdout)]).start()
        if revision != MODERN:
            self.send("initialize", {"protocolVersion": revision, "capabilities": {"roots": {}}})
            self.opening = self.receive()["result"]

    def write(self, message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self.process.stdin, flush=True)

    def send(self, method, params=None, id=1, **options):
        self.write(request(method, params, self.revision, **options)[0] | {"id": id})

    def receive(self):
        return json.loads(self._lines.get(timeout=30))


@pytest.fixture
def connect(project):
    sessions = []

    def start(revision):
        sessions.append(Session(project("stdio", files={"note.txt": "one"}), revision))
        return sessions[-1]

    yield start
    for session in sessions:
        session.process.stdin.close()
        assert session.process.wait(20) == 0


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_revision_is_served_and_nothing_else_reaches_standard_output(connect, revision):
    session = connect(revision)
    if revision != MODERN:
        assert session.opening["protocolVersion"] == revision
        assert session.opening["capabilities"]["tools"] == {"listChanged": True}
    session.send("tools/call", {"name": "noisy"})
    assert session.receive()["result"]["content"][0]["text"] == "quiet"


def test_bad_lines_are_answered_and_piped_requests_finish(project):
    ping = '{"jsonrpc": "2.0", "id": 7, "method": "ping"}'
    lines = ["{", "", "x" * 5000, f"[{ping}]", ping + "\r"]
    done = coldcall(project("stdio", "max_request_bytes = 1024"), "stdio", input="\n".join(lines))
    *errors, pong = map(json.loads, done.stdout.splitlines())
    assert [reply["error"]["code"] for reply in errors] == [-32700, -32600, -32600]
    assert (pong["id"], pong["result"], done.returncode) == (7, {}, 0)


@pytest.mark.parametrize("polite", [True, False])
def test_progress_is_live_and_a_cancelled_call_stops_without_an_answer(connect, tmp_path, polite):
    session, stopped = connect(MODERN), tmp_path / "stopped"
    arguments = {"path": str(stopped), "polite": polite}
    session.send(
        "tools/call", {"name": "wait", "arguments": arguments}, meta={"progressToken": "t"}
    )
    assert session.receive()["method"] == "notifications/progress"
    session.write({"method": "notifications/cancelled", "params": {"requestId": 1}})
    eventually(stopped.exists, 10)
    session.send("tools/list", id=2)
    assert session.receive()["id"] == 2


def test_a_legacy_client_is_asked_by_a_request_and_its_log_level_is_remembered(connect):
    session = connect("2024-11-05")
    session.send("logging/setLevel", {"level": "error"})
    assert session.receive()["result"] == {}
    for answer in {"result": {"roots": [{"uri": "file:///a"}]}}, {"error": {"message": "No"}}:
        session.send("tools/call", {"name": "ask"})
        question = session.receive()
        assert question["method"] == "roots/list"
        session.write({"id": question["id"]} | answer)
        assert ("file:///a" if "result" in answer else "did not answer") in str(session.receive())


@pytest.mark.parametrize("revision", [MODERN, LEGACY[0]])
def test_changes_to_lists_and_resources_are_announced(connect, revision):
    session = connect(revision)
    if revision == MODERN:
        agreed = {"toolsListChanged": True, "resourceSubscriptions": ["x://note"]}
        wanted = {"resourceSubscriptions": ["x://note", "x://none"], "promptsListChanged": True}
        session.send("subscriptions/listen", {"notifications": agreed | wanted}, id="s")
        assert session.receive()["params"]["notifications"] == agreed
    else:
        session.send("resources/subscribe", {"uri": "x://none"})
        assert session.receive()["error"]["code"] == -32002
        session.send("resources/subscribe", {"uri": "x://note"})
        assert session.receive()["result"] == {}

    (session.root / "note.txt").write_text("two")
    updated = session.receive()
    assert (updated["method"], updated["params"]["uri"]) == (
        "notifications/resources/updated",
        "x://note",
    )
    shutil.copy(PROJECTS / "stdio_addition.py", session.root / "tools/new.py")
    changed = session.receive()
    assert changed["method"] == "notifications/tools/list_changed"
    tag = changed["params"].get("_meta", {}).get(META + "subscriptionId")
    assert tag == ("s" if revision == MODERN else None)


def test_a_file_is_sent_on_a_page_that_serves_no_tools(project):
    inbox = REPOSITORY / "tests/features/uploads/projects/inbox.py"
    session = Session(project(files={"tools/inbox.py": inbox}), LEGACY[0])

    def call():
        session.send("tools/call", {"name": "small"})
        return session.receive()["result"]

    with session.process:
        link = call()["_meta"]["coldcall/link"]
        browser = Browser(Remote(link.partition("/pages/")[0]))
        assert browser.server.rpc("tools/list").status == 404
        browser.open(upload(browser.open(link), "a.txt", b"hello"))
        assert call()["content"][0]["text"] == "hello"
        session.process.stdin.close()
        session.process.wait(10)
