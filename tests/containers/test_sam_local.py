"""Real `sam local`, on whatever container engine SAM finds. Run it with `make sam-local`."""

import json
import urllib.error
import urllib.request

import pytest

import toolchain
from sam_local_contract import Invoker, UnderInvoke, UnderStartApi
from support import REPOSITORY, Remote, running

PROJECT = REPOSITORY / ".aws-sam/sam-local"


def invoke(event_file, **options):
    return toolchain.sam(PROJECT, "local", "invoke", "McpFunction", "-e", event_file, **options)


@pytest.fixture(scope="module", autouse=True)
def engine():
    done = invoke("events/call.json", check=False)
    if done.returncode:
        advice = "These tests need a running container engine, such as Docker or Podman."
        pytest.exit(f"{done.stderr[-2000:]}\nsam local did not run. {advice}", 1)
    assert '"weekdays":7' in json.loads(done.stdout)["body"]


class Api(Remote):
    def fetch(self, link):
        try:
            answer = urllib.request.urlopen(link)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return answer.status, answer.headers, answer.read()


@pytest.fixture(scope="class")
def api(tmp_path_factory):
    port, log = toolchain.free_port(), tmp_path_factory.mktemp("api") / "log"
    arguments = [toolchain.python_bin("sam") / "sam", "local", "start-api", "--port", str(port)]
    with running(arguments, log, cwd=PROJECT):
        toolchain.wait_for_port(port)
        yield Api(f"http://127.0.0.1:{port}/mcp")


@pytest.fixture
def invoker():
    def run(event):
        done = invoke("-", input=json.dumps(event))
        speaker.log += done.stderr
        return done.stdout

    speaker = Invoker(run)
    speaker.log, speaker.past_the_wait = "", 5
    return speaker


class TestStartApi(UnderStartApi):
    pass


class TestInvoke(UnderInvoke):
    pass


def test_no_secret_is_in_what_sam_deploys():
    files = [path for path in (PROJECT / ".aws-sam/build").rglob("*") if path.is_file()]
    assert any(path.name == "kinds.py" for path in files)
    assert [path for path in files if b"7d1f03" in path.read_bytes()] == []
