"""Real SAM: the artifact that it builds, on emulators of Lambda and of AWS."""

import asyncio
import json
import shutil
import urllib.request

import pytest
from mcp import Client

import toolchain
from sam_local_contract import Invoker
from support import MODERN, REPOSITORY, Reply, coldcall

ANSWERS = {
    "discover": (200, '"supportedVersions"'),
    "list": (200, '"days_between"'),
    "call": (200, '"weekdays":7'),
    "initialize": (200, '"protocolVersion":"2025-11-25"'),
    "refusal": (403, "forbidden_origin"),
}


@pytest.fixture
def artifact(built):
    return built / ".aws-sam/build/McpFunction"


def test_the_artifact_holds_what_runs_and_nothing_else(artifact, tmp_path):
    files = {path.relative_to(artifact).as_posix() for path in artifact.rglob("*")}
    assert {"manifest.json", "tools/greeting.txt", "humanize", "boto3"} <= files
    assert {
        f"{name}.cpython-313.pyc"
        for name in ("coldcall/__pycache__/handler", "tools/__pycache__/sizes")
    } <= files
    unwanted = {"tools/.env", "coldcall/compiler", "coldcall/tooling/cli", "tests", "bin"}
    assert not files & (unwanted | {"pyproject.toml", "awscrt", "uv", "yaml", "pytest", "pydantic"})
    archive = shutil.make_archive(str(tmp_path / "artifact"), "zip", artifact)
    assert (tmp_path / archive).stat().st_size < 45_000_000


def test_arm64_is_a_one_word_change(tmp_path):
    root = toolchain.copy_repository(tmp_path / "clone")
    template = (root / "template.yaml").read_text()
    assert template.count("x86_64") == 1
    (root / "template.yaml").write_text(template.replace("x86_64", "arm64"))
    coldcall(root, "build", "--out", tmp_path / "out", check=True)
    machines = {path.read_bytes()[18] for path in (tmp_path / "out").rglob("*.so")}
    assert machines == {183}  # ELF's number for AArch64


def test_an_import_that_would_be_missing_once_deployed_stops_the_build(tmp_path):
    root = toolchain.copy_repository(tmp_path / "clone")
    shutil.copy(REPOSITORY / "tests/e2e/projects/undeployed_import.py", root / "tools/models.py")
    done = coldcall(root, "build", "--out", tmp_path / "out")
    assert done.stderr.startswith("tools/models.py:2: error: pydantic would not be deployed")
    assert done.returncode == 1


def test_every_sample_event_is_answered_under_the_lambda_emulator(artifact, tmp_path):
    env = json.loads((REPOSITORY / "infra/sam-local.json").read_text())["McpFunction"]
    events = {path.stem: path.read_bytes() for path in (REPOSITORY / "events").iterdir()}
    assert events.keys() == ANSWERS.keys()
    with toolchain.lambda_emulator(artifact, tmp_path / "log", env) as url:
        for name, (status, content) in ANSWERS.items():
            answer = json.load(urllib.request.urlopen(url, events[name]))
            reply = Reply(answer["statusCode"], answer["headers"], answer["body"])
            assert (reply.status, content in reply.body) == (status, True), reply.body


def test_the_artifact_holds_the_stand_ins_of_sam_local(built, artifact, tmp_path):
    env = json.loads((built / ".coldcall/sam-local.json").read_text())["McpFunction"]
    env |= {"AWS_SAM_LOCAL": "true", "TMPDIR": str(tmp_path)}
    with toolchain.lambda_emulator(artifact, tmp_path / "log", env) as url:
        local = Invoker(
            lambda event: urllib.request.urlopen(url, json.dumps(event).encode()).read()
        )
        local.call("store", {"method": "put", "arguments": ["note", "kept"]})
        assert local.call("later").text == "kept"


def test_sam_local_start_api_routes_everything_to_the_function(built):
    """It cannot run without a container engine, but its reading of the template can."""
    script = REPOSITORY / "tests/e2e/sam_routes.py"
    done = toolchain.run(toolchain.python_bin("sam") / "python", script, cwd=built)
    assert done.stdout == "$default McpFunction 2.0\n"


def test_a_dropped_module_is_called_through_the_deployed_api(open_stack):
    async def session():
        async with Client(open_stack.url) as client:
            assert client.protocol_version == MODERN
            return await client.call_tool("describe", {"size": 2000})

    assert asyncio.run(session()).content[0].text == "Hello, 2.0 kB"
