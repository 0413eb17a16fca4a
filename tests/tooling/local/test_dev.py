"""`coldcall dev`, over real sockets."""

import http.client
import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import REPOSITORY, coldcall, dev_server, request

EDITS = Path(__file__).parent / "projects/dev_edits"


@pytest.fixture
def server(project, tmp_path):
    root = project("dev_tools")
    with dev_server(root, tmp_path / "log") as running:
        running.root = root
        yield running


def test_requests_run_at_the_same_time(server, tmp_path):
    (folder := tmp_path / "meeting").mkdir()
    with ThreadPoolExecutor(3) as pool:
        replies = pool.map(lambda _: server.call("meet", {"folder": str(folder)}), range(3))
    assert len({reply.value for reply in replies}) == 3


def test_new_changed_and_broken_modules_need_no_restart(server):
    module = server.root / "tools/new.py"
    for word in "one", "two":
        shutil.copy(EDITS / f"{word}.py", module)
        assert server.call("new").text == word
        time.sleep(0.01)
    shutil.copy(EDITS / "broken.py.txt", module)
    assert server.call("who").text == "local"
    assert "tools/new.py:1: error" in server.log.read_text()
    shutil.copy(EDITS / "mended.py", module)
    assert server.call("new").text == "mended"


def test_a_worker_that_dies_is_replaced(server):
    assert "outcome is unknown" in server.call("die").error["message"]
    assert server.call("who").text == "local"


def test_only_loopback_hosts_and_origins_are_served(server):
    assert server.call("who", headers={"Origin": "http://localhost:6274"}).text == "local"
    assert server.call("who", headers={"Origin": "http://localhost.example.com"}).status == 403
    assert server.call("who", headers={"Host": "example.com"}).status == 403


def test_a_chunked_body_is_served_on_a_reused_connection(server):
    message, headers = request("tools/call", {"name": "who"})
    body = json.dumps(message).encode()
    connection = http.client.HTTPConnection(server.url.split("/")[2])
    for _ in range(2):
        connection.request("POST", "/mcp", iter([body[:9], body[9:]]), headers)
        assert b'"local"' in connection.getresponse().read()


def test_flags_narrow_the_local_caller(project, tmp_path):
    with dev_server(project("dev_tools"), tmp_path / "log", "--scopes") as server:
        assert "who" not in server.tools()
        assert server.call("who").status == 403


def test_a_port_in_use_is_a_plain_error(server):
    done = coldcall(server.root, "dev", "--port", server.url.split(":")[2].removesuffix("/mcp"))
    assert (done.returncode, "Try --port" in done.stderr) == (2, True)


def test_the_examples_do_real_work(tmp_path):
    with dev_server(REPOSITORY, tmp_path / "log") as server:
        at = {"zones": ["Asia/Tokyo"], "at": "2030-01-31T20:00:00Z"}
        assert server.call("time_in", at).value == [
            {"zone": "Asia/Tokyo", "time": "2030-02-01T05:00:00+09:00", "weekday": "Friday"}
        ]
        assert "not a time zone" in server.call("time_in", {"zones": ["../etc"]}).failure
        span = {"start": "2030-02-01", "end": "2030-02-12"}
        assert server.call("days_between", span).value == {"days": 11, "weekdays": 7}
        assert server.call("diff", {"before": "a", "after": "b"}).text.endswith("-a\n+b")
