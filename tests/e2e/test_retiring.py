"""An instance that cannot be vouched for, under Lambda's own runtime client and emulator."""

import json
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

import toolchain
from coldcall.tooling.local.events import http_event
from support import REPOSITORY, Reply, Speaker, coldcall, records


class Invoked(Speaker):
    def __init__(self, url):
        self.url = url

    def send(self, method, path, headers, body):
        event = json.dumps(http_event(method, path, headers.items(), body)).encode()
        answer = json.load(urllib.request.urlopen(self.url, event, timeout=30))
        assert "statusCode" in answer, answer
        return Reply(answer["statusCode"], answer["headers"], answer["body"])


@pytest.fixture
def stuck(project):
    return project("stuck", "timeout_seconds = 1")


def test_it_answers_first_and_the_next_caller_gets_a_new_one(stuck, tmp_path):
    shutil.copy(REPOSITORY / "template.yaml", stuck)
    settings = (stuck / "pyproject.toml").read_text()
    (stuck / "pyproject.toml").write_text(
        settings.replace("[tool", 'dependencies = ["numpy"]\n[tool')
    )
    coldcall(stuck, "build", "--out", tmp_path / "out", check=True)

    log = tmp_path / "log"
    with toolchain.lambda_emulator(tmp_path / "out", log, {"COLDCALL_AUTH": "none"}) as url:
        server = Invoked(url)
        for name in "threads", "swallows", "threads":
            before, (child, port, _) = server.call("process").text, server.call("litter").value
            assert server.call("process").text == before
            assert "outcome is unknown" in server.call(name).failure
            assert server.call("process").text != before
            assert not Path(f"/proc/{child}").exists()
            socket.create_server(("127.0.0.1", port)).close()
    failed = [r["tool"] for r in records(log.read_text()) if r.get("outcome") == "timeout"]
    assert failed == ["threads", "swallows", "threads"]


def test_numpy_works_after_a_deadline_that_fell_during_its_import(stuck):
    script = REPOSITORY / "tests/e2e/cut_import.py"
    done = subprocess.run([sys.executable, script], cwd=stuck, capture_output=True)
    assert done.stderr.endswith(b"True 6\n")
