"""A declaration that looks protective, and would not be, fails the build."""

import json

import pytest

from coldcall.compiler.compilation import compile_project
from coldcall.core.manifest.document import Manifest
from coldcall.handler import Application
from support import Endpoint, line_of, problems

GUARD = "def guard(call):\n    raise PermissionError\n"
KEY_HOLDER = {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "k", "COLDCALL_KEY_SCOPES": "hr"}
API = """
openapi: 3.1.0
servers: [{url: "https://api.example.com"}]
paths: {/p: {get: {operationId: pets, summary: Pets}}}
"""


def declaring(project, declaration):
    source = f'from coldcall import *\n{declaration}\ndef f() -> str:\n    "F."\n    return "ran"'
    return project(files={"tools/main.py": source, "tools/api.yaml": API})


def served_in_spite_of_errors(root):
    """As under `coldcall dev`."""
    server = Endpoint.__new__(Endpoint)
    manifest = Manifest(json.loads(compile_project(root).manifest.encode()))
    server.application = Application(str(root), manifest, {"COLDCALL_AUTH": "none"})
    return server


@pytest.mark.parametrize("file", ["_policy.py", "__init__.py", "_rules/policy.py"])
@pytest.mark.parametrize(
    ("source", "line"),
    [
        (f"from coldcall import before_call\n@before_call\n{GUARD}", 2),
        (f"import coldcall as cc\n@cc.before_call\n{GUARD}", 2),
        (f"from coldcall import *\n{GUARD}before_call(guard)", 4),
        (f"from coldcall import before_call\n{GUARD}if True:\n    before_call(guard)", 5),
    ],
    ids=["decorator", "alias", "call", "nested"],
)
def test_a_hook_that_would_never_run_is_an_error(project, file, source, line):
    [problem] = problems(project("one_tool", files={f"tools/{file}": source}))
    assert problem.startswith(f"tools/{file}:{line}: error: before_call guard: ")
    assert "as in before_call(guard)" in problem


@pytest.mark.parametrize("lost", ["hook", "link"])
def test_a_local_server_runs_nothing_without_its_policy(project, lost):
    root = declaring(project, "@tool")
    assert served_in_spite_of_errors(root).call("f").text == "ran"
    if lost == "hook":
        (root / "tools/_policy.py").write_text(f"from coldcall import *\n@before_call\n{GUARD}")
    else:
        (root / "tools/policies").symlink_to("../gone")
    assert served_in_spite_of_errors(root).call("f").failure


@pytest.mark.parametrize("name", ["policy.py", "policies", "data.csv", "gone"])
def test_a_link_that_leads_nowhere_is_an_error(project, name):
    root = project("one_tool")
    (root / "tools" / name).symlink_to("gone")
    [problem] = problems(root)
    assert problem.startswith(f"tools/{name}: error: this link leads to gone")


@pytest.mark.parametrize(
    "heading",
    [
        "tool.coldcal",
        "tool.cold-call",
        "tool.ColdCall",
        "tools.coldcall",
        "coldcall",
        "tool_coldcall",
    ],
)
def test_a_mistyped_heading_is_an_error(project, heading):
    [problem] = problems(project("one_tool", f'[{heading}]\nidentity_claims = ["org"]'))
    assert problem == f"pyproject.toml:5: error: [{heading}] is not read. Write [tool.coldcall]."


@pytest.mark.parametrize(
    ("heading", "setting"),
    [
        ("", 'rate_limit = "5/minute"'),
        ("[project]", 'exclude = ["tools/key.pem"]'),
        ("[dependency-groups]", 'identity_claims = ["org"]'),
        ("[tool.pytest.ini_options]", 'exclude = [\n"tools/key.pem",\n]'),
        ("[tool.uv.sources]", "timeout_seconds = 5"),
        ("[tool.ruff.lint]", 'rate_limit = "5/minute"'),
        ("[tool.anything]", 'identity_claims = ["org"]'),
        ("[[tool.mypy.overrides]]", 'identity_claims = ["org"]'),
        ("[tool.coldcall.env]", 'search = "words"'),
    ],
)
def test_a_setting_under_another_heading_is_an_error(project, heading, setting):
    root = project("one_tool", files={"pyproject.toml": f"{heading}\n# Why.\n{setting}\n"})
    [problem] = problems(root)
    assert problem.startswith(f"pyproject.toml:3: error: {setting.split()[0]} has no effect")
    assert problem.endswith("Move it to [tool.coldcall].")


def test_other_programs_keep_their_own_settings(project):
    theirs = """
        [dependency-groups]
        search = ["numpy"]
        [tool.uv.sources]
        coldcall = { path = "vendor/coldcall.whl" }
        [tool.ruff]
        exclude = ["old"]
        [tool.bumpversion]
        search = "{current_version}"
        [tool.shop]
        page_size = 20
    """
    assert problems(project("one_tool", theirs)) == []


@pytest.mark.parametrize("empty", ["[]", "()", '[""]', '["staff", " "]', "None", '""'])
@pytest.mark.parametrize(
    "declaration",
    [
        "@tool(groups=EMPTY)",
        "@prompt(groups=EMPTY)",
        '@resource("a://b", groups=EMPTY)',
        'openapi("api.yaml", groups=EMPTY, publish={"pets": {}})',
        'openapi("api.yaml", groups=["staff"], publish={"pets": {"groups": EMPTY}})',
        'mount(command=["true"], groups=EMPTY, publish="*")',
    ],
)
def test_empty_groups_are_an_error(project, declaration, empty):
    root = declaring(project, declaration.replace("EMPTY", empty))
    [problem] = problems(root)
    assert problem.startswith("tools/main.py:2: error: ")
    assert 'groups="*"' in problem


@pytest.mark.parametrize("empty", ["[]", "None"])
def test_empty_scopes_are_an_error(project, empty):
    root = declaring(project, f"@tool(scopes={empty})")
    [problem] = problems(root)
    assert problem.startswith(f"tools/main.py:{line_of(root / 'tools/main.py', '@')}: error: ")


def test_a_star_admits_every_group_and_still_needs_the_scopes(project):
    root = declaring(project, '@tool(scopes=["hr"], groups="*")')
    for scopes, status in ("hr", 200), ("", 403):
        server = Endpoint(root, KEY_HOLDER | {"COLDCALL_KEY_SCOPES": scopes})
        server.token = "k"
        assert server.call("f").status == status


def test_one_operation_can_be_freed_of_the_others_rules(project):
    freed = '{"pets": {"description": "Pets.", "groups": "*", "scopes": []}}'
    root = declaring(project, f'openapi("api.yaml", groups=["a"], scopes=["b"], publish={freed})')
    assert list(Endpoint(root).tools()) == ["pets"]
