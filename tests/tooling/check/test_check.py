"""What the build finds before any call does."""

import os
import re

import pytest

from support import coldcall, problems


def check(root, *flags, **options):
    done = coldcall(root, "check", *flags, timeout=20, **options)
    return done.returncode, done.stdout + done.stderr


def test_a_declaration_that_is_not_scanned_is_named(project):
    root = project("strays")
    env = os.environ | {"PYTHONPATH": str(root / "lib")}
    status, output = check(root, env=env)
    assert status == 1
    assert re.findall(r"(\S+: \w+): (\w+ \w+): .*, so (.*?)\.", output) == [
        ("lib/shared_lib.py:6: warning", "tool ping", "this is not published"),
        ("lib/shared_policy.py:4: error", "before_call guard", "this hook never runs"),
        ("tools/_aliased.py:7: error", "after_call audit", "this hook never runs"),
        ("tools/sub/_unused.py:4: error", "on_error forgotten", "this hook never runs"),
    ]
    assert "_factory" not in output


@pytest.mark.parametrize(
    "links",
    [
        {"again": "."},
        {"up": ".."},
        {"a/top": "..", "b/top": ".."},
        {"a/next": "../b", "b/next": "../a"},
    ],
    ids=lambda links: next(iter(links)),
)
def test_a_link_that_leads_in_a_circle_is_named_and_skipped(project, links):
    root = project("one_tool")
    for name, target in links.items():
        (root / "tools" / name).parent.mkdir(exist_ok=True)
        (root / "tools" / name).symlink_to(target)
    status, output = check(root)
    assert status == 0
    assert re.search(rf"tools/{next(iter(links))}\S*: warning: this link", output)


def test_a_page_that_no_resource_serves_is_named(project):
    status, output = check(project("pages"))
    assert status == 0
    named = re.findall(r"main.py:\d+: warning: (\w+): its resourceUri is '(\S+)'", output)
    assert dict(named) == {"mistyped": "ui://chart", "flat": "ui://maps"}
    assert "Did you mean ui://charts?" in output


def test_what_would_fail_on_every_call_fails_the_build(project):
    found = "\n".join(problems(project("uncompilable")))
    assert re.findall(r"main.py:\d+: error: \w+ (\w+): (the \w+|parameter)", found) == [
        ("taking", "the input"),
        ("giving", "the result"),
        ("asking", "the input"),
        ("reading", "the input"),
        ("converting", "parameter"),
    ]


def test_a_settings_choices_are_named(project):
    [problem] = problems(project("one_tool", 'search = "word"'))
    assert "Choose from: meaning, words." in problem


def test_a_warning_fails_only_a_strict_check(project):
    root = project("pages")
    assert [check(root)[0], check(root, "--strict")[0]] == [0, 1]


@pytest.mark.parametrize(
    ("declaration", "said"),
    [
        ('@tool\ndef f(ctx) -> None: "F."', "`ctx: Context`"),
        ('openapi("a.yaml", publish={"tag:pets": {}})', "Did you mean tag:Pets?"),
        ('openapi("a.yaml", publish={"Pets": {}})', "Did you mean tag:Pets?"),
        ('openapi("a.yaml", publish=["tag:Pets"])', 'as in publish={"tag:Orders": {}}'),
        ('openapi("a.yaml", publish={"all": {}})', 'as in publish={"all": "What it does."}'),
        ('openapi("tools/a.yaml")', "relative to the file that names it"),
        ('openapi("latin.yaml")', "Save it as UTF-8."),
        ('mount(command=["tools/a.yaml"], publish="*")', "tools/a.yaml is not executable"),
    ],
)
def test_a_newcomers_mistake_gets_advice_that_works(project, declaration, said):
    source = f"from coldcall import mount, openapi, tool\n{declaration}"
    document = "openapi: 3.1.0\npaths: {/p: {get: {operationId: all, tags: [Pets]}}}\n"
    root = project(files={"tools/main.py": source, "tools/a.yaml": document})
    (root / "tools/latin.yaml").write_bytes(f"{document}x-é: 1, 2".encode("cp1252"))
    [problem] = problems(root)
    assert said in problem
