"""The official conformance suite, and the official client, on an ordinary project."""

import asyncio
import json
import re

import pytest
from mcp import Client, StdioServerParameters, types
from mcp.extensions.skills.client import SkillsClientExtension

from support import MODERN, REPOSITORY, command, dev_server
from toolchain import NODE_PROJECT, node, run

FOLDER = REPOSITORY / "tests/conformance"
SUITE = NODE_PROJECT / "node_modules/@modelcontextprotocol/conformance/dist/index.js"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with dev_server(FOLDER / "project", tmp_path_factory.mktemp("dev") / "log") as server:
        yield server.url


def conformance(url, baseline, out, *flags):
    """With a baseline, a warning fails the run, and so does a listed scenario that passes."""
    run(
        node(),
        SUITE,
        "server",
        "--url",
        url,
        "--expected-failures",
        FOLDER / baseline,
        "-o",
        out,
        *flags,
    )
    return {
        re.sub(r"^server-|-\d{4}-\d\d-\d\dT.*", "", path.parent.name): json.loads(path.read_text())
        for path in out.glob("*/checks.json")
    }


@pytest.mark.parametrize(("revision", "scenarios"), [(MODERN, 40), ("2025-11-25", 33)])
def test_the_suite_passes(url, tmp_path, revision, scenarios):
    results = conformance(
        url, f"{revision}.yaml", tmp_path, "--suite", "all", "--spec-version", revision
    )
    assert len(results) == scenarios


@pytest.mark.parametrize("scenario", ["enumeration", "manifest", "directory"])
def test_the_skills_scenarios_pass(url, tmp_path, scenario):
    flags = "--scenario", f"sep-2640-skills-{scenario}"
    [checks] = conformance(url, f"{MODERN}.yaml", tmp_path, *flags).values()
    assert {check["status"] for check in checks} & {"SUCCESS", "FAILURE", "WARNING"} == {"SUCCESS"}


def test_the_official_client_reads_a_skill(url):
    async def read():
        async with Client(url, extensions=[SkillsClientExtension()]) as client:
            skills = client.extension(SkillsClientExtension)
            [skill] = (await skills.list_skills()).skills
            return await skills.read_file(skill, "examples/letter.md")

    assert asyncio.run(read()).text == "We are sorry.\n"


async def fill_in(context, params):
    content = dict.fromkeys(params.requested_schema["properties"], "Ada")
    return types.ElicitResult(action="accept", content=content)


async def sample(context, params):
    text = types.TextContent(type="text", text="Hi")
    return types.CreateMessageResult(role="assistant", content=text, model="m")


async def roots(context):
    return types.ListRootsResult(roots=[types.Root(uri="file:///project")])


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize(("mode", "revision"), [("auto", MODERN), ("legacy", "2025-11-25")])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_the_python_client_uses_everything(url, transport, mode, revision):
    program, *arguments = command(FOLDER / "project", "stdio")
    server = url if transport == "http" else StdioServerParameters(command=program, args=arguments)
    callbacks = {
        "elicitation_callback": fill_in,
        "sampling_callback": sample,
        "list_roots_callback": roots,
    }
    reports = []

    async def on_progress(progress, total, message):
        reports.append(progress)

    async def session():
        async with Client(server, mode=mode, **callbacks) as client:
            assert client.protocol_version == revision
            read = await client.read_resource("test://template/7/data")
            assert read.contents[0].text == '{"id":"7"}'
            got = await client.get_prompt("test_prompt_with_arguments", {"arg1": "a", "arg2": "b"})
            assert "arg2='b'" in got.messages[0].content.text
            await client.call_tool("test_tool_with_progress", progress_callback=on_progress)
            names = ["multi_round", "multiple_inputs"]
            return [await client.call_tool(f"test_input_required_result_{name}") for name in names]

    texts = [result.content[0].text for result in asyncio.run(session())]
    assert reports == [0, 50, 100]
    if (transport, mode) == ("http", "legacy"):
        assert all("Show the user this link" in text for text in texts)
    else:
        assert texts == ["Ada likes Ada", "Hi Ada, with 1 roots"]


@pytest.mark.parametrize(
    ("transport", "mode", "revision"),
    [("http", "auto", MODERN), ("stdio", "auto", MODERN), ("stdio", "legacy", "2025-11-25")],
)
def test_the_typescript_client_uses_everything(url, transport, mode, revision):
    server = [url] if transport == "http" else command(FOLDER / "project", "stdio")
    assert json.loads(run(node(), NODE_PROJECT / "features.js", mode, *server).stdout) == {
        "revision": revision,
        "resource": '{"id":"7"}',
        "prompt": "This is a simple prompt for testing.",
        "tool": "Hello, Ada!",
    }


TASK_SCENARIOS = [
    *("lifecycle", "capability-negotiation", "wire-fields", "request-state-removal", "mrtr-input"),
    *("request-headers", "dispatch-and-envelope", "mrtr-composition", "required-task-error"),
]


@pytest.mark.parametrize("name", TASK_SCENARIOS)
def test_the_tasks_extension_passes(url, tmp_path, name):
    [checks] = conformance(url, f"{MODERN}.yaml", tmp_path, "--scenario", f"tasks-{name}").values()
    assert "SUCCESS" in {check["status"] for check in checks}
