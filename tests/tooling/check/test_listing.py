"""What it takes to be listed."""

import json

import pytest

from support import META, outcome_of, problems

ABOUT = """title = "Desk"
description = "Tickets."
website_url = "https://www.desk.example/"
icons = ["https://desk.example/a.png"]
well_known = { openai-apps-challenge = "t0ken", "a.json" = "{}" }
"""
TOOL = 'from coldcall import tool\n@tool({})\ndef find() -> str:\n    """Find."""\n'


def test_the_server_introduces_itself_and_serves_its_files(serve):
    server = serve(settings=ABOUT, env={"COLDCALL_AUTH": "none"})
    info = server.rpc("server/discover").result["_meta"][META + "serverInfo"]
    assert (info["title"], info["icons"]) == ("Desk", [{"src": "https://desk.example/a.png"}])
    for revision, has in ("2025-11-25", 6), ("2025-06-18", 3), ("2024-11-05", 2):
        hello = {"protocolVersion": revision, "capabilities": {}}
        assert len(server.rpc("initialize", hello, revision=revision).result["serverInfo"]) == has
    reply = server.get("/.well-known/openai-apps-challenge")
    assert (reply.body, reply.headers["content-type"]) == ("t0ken", "text/plain; charset=utf-8")
    assert server.get("/.well-known/a.json").headers["content-type"] == "application/json"
    assert server.get("/.well-known/other").status == 404


@pytest.mark.parametrize(
    "setting",
    [
        'well_known = { oauth-authorization-server = "x" }',
        'well_known = { "../mcp" = "x" }',
        'icons = ["javascript:x"]',
        'icons = [{ url = "https://a.example" }]',
        'website_url = "desk.example"',
        'file_hosts = ["https://files.example"]',
    ],
)
def test_a_setting_that_would_not_work_fails_the_build(project, setting):
    [problem] = problems(project(settings=setting))
    assert setting.split()[0] in problem


def test_check_applies_the_directories_rules(project):
    root = project(settings='search = "words"', files={"tools/a.py": TOOL.format("")})
    status, said, _ = outcome_of(root, "check", "--directory")
    wanted = "title=", "read_only=, destructive=, open_world=", "call_tool", "openai-apps-challenge"
    assert status == 1 and all(each in said for each in wanted)
    ready = TOOL.format('title="Find", read_only=True, open_world=False')
    root = project(settings=ABOUT, files={"tools/a.py": ready})
    assert outcome_of(root, "check", "--directory", "--strict")[0] == 0


def test_connect_writes_a_server_json(project):
    words = "connect", "https://a.execute-api.amazonaws.com/mcp", "--client", "registry"
    written = json.loads(outcome_of(project(settings=ABOUT), *words)[1])
    assert (written["name"], written["version"]) == ("example.desk/demo", "1.2")
    assert written["remotes"] == [{"type": "streamable-http", "url": words[1]}]
    assert "description" in outcome_of(project(), *words)[2]
    assert "namespace" in outcome_of(project(settings='title = "A"'), *words)[2]
