"""Published servers, unchanged, from `init --mount` to an artifact that runs alone."""

import json
import os
import re
import shutil
import urllib.request
from typing import NamedTuple

import pytest

import toolchain
from support import CLOSED_URL, REPOSITORY, outcome_of, running
from toolchain import run

PROJECTS = REPOSITORY / "tests/e2e/projects/mounting"
LOW_LEVEL = REPOSITORY / "tests/tooling/cli/projects/servers/low_level.py"
QUIET = {"FASTMCP_CHECK_FOR_UPDATES": "off"}
REQUIREMENTS = {
    "sdk1": ["mcp-server-calculator==0.2.1", "mcp-server-sqlite==2025.4.25", "mcp==1.30.0"],
    "sdk2": [
        *("mcp-server-time==2026.10.19", "mcp-server-git==2026.10.19"),
        *("mcp-server-motherduck==1.1.0", "mcp==2.4.1"),
    ],
}


class Server(NamedTuple):
    target: str
    tools: int
    tool: str
    arguments: dict
    answer: str


SERVERS = {
    "sdk1": {
        "calculator": Server(
            "mcp_server_calculator.calculator:mcp", 1, "calculate", {"expression": "6*7"}, "42"
        ),
        "sqlite": Server(
            "mcp-server-sqlite --db-path :memory:",
            6,
            "read_query",
            {"query": "SELECT 6*7 AS answer"},
            "[{'answer': 42}]",
        ),
        "low_level": Server(str(LOW_LEVEL), 1, "shout", {"word": "hi"}, "HI"),
    },
    "sdk2": {
        "time": Server(
            'mcp_server_time.server:create_server("UTC")',
            2,
            "convert_time",
            {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"},
            "21:00:00+09:00",
        ),
        "git": Server(
            "mcp_server_git.server:create_server(None)",
            12,
            "git_status",
            {"repo_path": None},
            "No commits yet",
        ),
        "motherduck": Server(
            'mcp_server_motherduck.server:create_mcp_server(":memory:")',
            4,
            "execute_query",
            {"sql": "select 6*7 as answer"},
            '"rows":[[42]]',
        ),
    },
}


class Environment:
    """Installing is slow, so the projects of one SDK share what the first of them installed."""

    def __init__(self, folder, sdk):
        self.folder, self.sdk, self.venv = folder, sdk, None

    def start(self, name, target):
        root = self.folder / name
        needs = [word for line in REQUIREMENTS[self.sdk] for word in ("--with", line)]
        assert outcome_of(self.folder, "init", name, "--mount", target, *needs)[0] == 0
        flags = []
        if self.venv:
            (root / ".venv").symlink_to(self.venv)
            flags = ["--old-file", "install"]
        assert "1 passed" in run("make", "test", *flags, cwd=root, env=os.environ | QUIET).stdout
        self.venv = self.venv or root / ".venv"
        return root

    def coldcall(self, root, *arguments, **options):
        return run(
            self.venv / "bin/coldcall", *arguments, cwd=root, env=os.environ | QUIET, **options
        )


@pytest.fixture(scope="module", params=SERVERS)
def environment(request, tmp_path_factory):
    made = Environment(tmp_path_factory.mktemp(request.param), request.param)
    made.roots = [made.start(name, server.target) for name, server in SERVERS[made.sdk].items()]
    return made


def invoke(url, method, params):
    event = json.loads((REPOSITORY / "events/list.json").read_text())
    body = json.loads(event["body"])
    event["body"] = json.dumps(body | {"method": method, "params": body["params"] | params})
    event["headers"]["mcp-method"] = method
    if "name" in params:
        event["headers"]["mcp-name"] = params["name"]
    with urllib.request.urlopen(url, json.dumps(event).encode()) as reply:
        return json.loads(json.load(reply)["body"])["result"]


def test_published_servers_answer_from_the_artifact_alone(environment, tmp_path):
    first, *others = environment.roots
    together = shutil.copytree(first, tmp_path / "all", ignore=shutil.ignore_patterns(".venv"))
    for root in others:
        for path in root.glob("tools/*.py"):
            shutil.copy(path, together / "tools" / path.name.replace("mounted", root.name))
    environment.coldcall(together, "build", "--out", artifact := tmp_path / "artifact")
    shutil.rmtree(together)
    run("git", "init", "-q", repository := tmp_path / "repository")

    servers = SERVERS[environment.sdk].values()
    env = json.loads((REPOSITORY / "infra/sam-local.json").read_text())["McpFunction"] | QUIET
    with toolchain.lambda_emulator(artifact, tmp_path / "log", env) as url:
        assert len(invoke(url, "tools/list", {})["tools"]) == sum(each.tools for each in servers)
        for server in servers:
            arguments = server.arguments | {
                name: str(repository) for name in server.arguments if name == "repo_path"
            }
            result = invoke(url, "tools/call", {"name": server.tool, "arguments": arguments})
            assert not result.get("isError"), (result, (tmp_path / "log").read_text())
            text = result["content"][0]["text"]
            assert "".join(server.answer.split()) in "".join(text.split())


def test_a_server_of_the_sdk_is_mounted_by_its_url(environment, tmp_path):
    port = toolchain.free_port()
    arguments = [environment.venv / "bin/python", PROJECTS / "over_http.py", str(port)]
    with running(arguments, log := tmp_path / "log"):
        toolchain.wait_for_port(port)
        root = environment.start("remote", f"http://127.0.0.1:{port}/mcp")
        called = environment.coldcall(root, "call", "add", "--json", '{"a": 40, "b": 2}')
        manifest = environment.coldcall(root, "manifest").stdout
    assert "42" in called.stdout
    assert {"sdk1": "2025-11-25", "sdk2": "2026-07-28"}[environment.sdk] in manifest
    opened = log.read_text().count("Created new")
    assert 0 < opened == log.read_text().count("DELETE /mcp")


def test_a_url_is_reached_whichever_sdk_the_project_has(environment):
    done = environment.coldcall(environment.roots[0], "list", "--url", CLOSED_URL, check=False)
    assert (done.returncode, "coldcall doctor" in done.stderr) == (2, True), done.stderr


def test_a_lifespan_is_shared_as_far_as_it_is_when_the_server_runs_alone(environment):
    root = environment.start("noting", str(PROJECTS / "noting.py"))
    script = (
        "from coldcall import Caller; from coldcall.testing import Client; client = Client()\n"
        "for user in 'aab':\n"
        "    client.caller = Caller(user); print('said', client.call('note', text=user).text)"
    )
    said = run(environment.venv / "bin/python", "-c", script, cwd=root).stdout
    last = {"sdk1": "b/aa", "sdk2": "aab/"}[environment.sdk]
    assert re.findall(r"said (\S+)", said) == ["a/", "aa/", last]
