"""The handler in a process of its own, with the variables and events that SAM would give it."""

import base64
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest

from coldcall.compiler.compilation import compile_project
from coldcall.tooling.cli.sam_local import write_variables
from coldcall.tooling.local.events import http_event
from sam_local_contract import ENV_FILE, Invoker, UnderInvoke, UnderStartApi
from support import REPOSITORY

SAM = {"AWS_SAM_LOCAL": "true", "AWS_LAMBDA_LOG_STREAM_NAME": "$LATEST"}
FILES = {".env": ENV_FILE, "infra/sam-local.json": REPOSITORY / "infra/sam-local.json"}


@pytest.fixture(scope="module")
def root(project):
    root = project("kinds", "task_wait_seconds = 0", FILES)
    (root / "manifest.json").write_bytes(compile_project(root).encode())
    assert write_variables(root) == []
    return root


@pytest.fixture(scope="module")
def container(root, tmp_path_factory):
    @contextmanager
    def start(log, **env):
        """Yields what sends it an event. A variable that is None is left out."""
        written = json.loads((root / ".coldcall/sam-local.json").read_text())
        scratch = str(tmp_path_factory.mktemp("container"))
        usual = {"LAMBDA_TASK_ROOT": str(root), "TMPDIR": scratch, "HOME": f"{scratch}/home"}
        env = os.environ | written["Parameters"] | written["McpFunction"] | SAM | usual | env
        env = {name: value for name, value in env.items() if value is not None}
        command = [sys.executable, "-P", Path(__file__).with_name("runtime.py")]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with (
            log.open("a") as errors,
            subprocess.Popen(command, stderr=errors, env=env, **pipes) as process,
        ):

            def run(event):
                print(json.dumps(event), file=process.stdin, flush=True)
                return process.stdout.readline()

            yield run

    return start


class Api(Invoker):
    url = "http://127.0.0.1:4321/mcp"

    def __init__(self, run):
        def through_the_gateway(event):
            event["requestContext"]["domainName"] = "localhost"
            event["headers"]["X-Forwarded-Port"] = "4321"
            return run(event)

        super().__init__(through_the_gateway)

    def fetch(self, link):
        reply = json.loads(self._run(http_event("GET", urlsplit(link).path, [], "")))
        decode = base64.b64decode if reply["isBase64Encoded"] else str.encode
        return reply["statusCode"], reply["headers"], decode(reply["body"])


@pytest.fixture(scope="class")
def api(container, tmp_path_factory):
    with container(tmp_path_factory.mktemp("api") / "log") as run:
        yield Api(run)


@pytest.fixture
def invoker(container, tmp_path):
    def once(event):
        with container(tmp_path / "log", **speaker.env) as run:
            reply = run(event)
        speaker.log = (tmp_path / "log").read_text()
        return reply

    speaker = Invoker(once)
    speaker.env, speaker.past_the_wait = {}, 0
    return speaker


class TestStartApi(UnderStartApi):
    pass


class TestInvoke(UnderInvoke):
    pass


@pytest.mark.parametrize("stream", ["2030/01/31/[$LATEST]0a1b", None])
def test_a_deployed_function_has_no_stand_ins_whatever_it_is_told(container, tmp_path, stream):
    with container(tmp_path / "log", AWS_LAMBDA_LOG_STREAM_NAME=stream) as run:
        deployed = Api(run)
        assert "count" not in deployed.tools()
        assert "Deploy with Tasks=true" in deployed.call("once").failure
        assert "is not set" in deployed.call("reveal", {"name": "api-key"}).failure
    assert "stand-ins: False" in (tmp_path / "log").read_text()


def test_sign_in_that_is_switched_on_is_still_checked(invoker):
    invoker.env = {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "right"}
    assert invoker.call("once").status == 401
    invoker.token = "right"
    assert invoker.call("once").text == "allowed"


def test_links_keep_a_url_that_is_not_on_this_machine(container, tmp_path):
    with container(tmp_path / "log", COLDCALL_URL="https://tunnel.example/mcp") as run:
        link = Api(run).call("hand_over").result["content"][0]["uri"]
    assert link.startswith("https://tunnel.example/files/")


@pytest.mark.parametrize("given", [None, "/home/sbx_user1051", "/tmp/home"])
def test_a_deployed_function_has_a_home_folder_below_tmp(invoker, given):
    invoker.env = {"AWS_SAM_LOCAL": None, "HOME": given}
    assert invoker.call("home").text == "/tmp/home"


def test_a_chosen_home_folder_is_kept_and_made(invoker):
    with TemporaryDirectory(dir="/tmp") as scratch:
        invoker.env = {"AWS_SAM_LOCAL": None, "HOME": f"{scratch}/mine"}
        assert invoker.call("home").text == f"{scratch}/mine"


def test_only_secrets_are_passed_on_and_only_their_owner_can_read_them(root):
    written = root / ".coldcall/sam-local.json"
    assert "not-passed-on" not in written.read_text()
    assert written.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("text", ["{", "[]", '{"Parameters": 1}'])
def test_variables_that_cannot_be_read_are_a_warning_and_leave_nothing_stale(project, text):
    root = project(files=FILES)
    write_variables(root)
    (root / "infra/sam-local.json").write_text(text)
    [warning] = write_variables(root)
    assert str(warning).startswith("infra/sam-local.json: warning: sam local will not start")
    assert not (root / ".coldcall/sam-local.json").exists()
