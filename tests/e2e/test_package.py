"""From an install outside the checkout to a project that builds after its source is gone."""

import shutil
import sys

import pytest
import uv

from support import CLOSED_URL, REPOSITORY
from toolchain import conda_program, copy_repository, run, sam

OWNED = {
    *(".github", ".gitignore", "Makefile", "events", "infra", "pyproject.toml", ".python-version"),
    *("README.md", "samconfig.toml", "template.yaml", "tests", "tools", "vendor"),
}


def commit(folder):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in ["init", "-q"], ["add", "-A"], [*who, "commit", "-qm", "All"]:
        run("git", *arguments, cwd=folder)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_install_init_call_and_build(aws, tmp_path, origin):
    source, environment, first = (
        copy_repository(tmp_path / "source"),
        tmp_path / "env",
        tmp_path / "shop",
    )
    commit(source)
    requirement = f"git+file://{source}"
    if origin == "wheel":
        run(uv.find_uv_bin(), "build", "--python", sys.executable, cwd=source)
        [requirement] = source.glob("dist/*.whl")
    run(uv.find_uv_bin(), "venv", "--python", sys.executable, environment)
    run(uv.find_uv_bin(), "pip", "install", "--python", environment, requirement)
    assert list(environment.glob("lib/*/site-packages/coldcall/py.typed"))

    program = environment / "bin/coldcall"
    run(program, "init", first)
    assert {path.name for path in first.iterdir()} == OWNED
    shutil.copy(REPOSITORY / "tests/e2e/projects/double.py", first / "tools")
    assert run(program, "-C", first, "call", "double", "--json", '{"n": 4}').stdout == "8\n"
    assert "coldcall doctor" in run(program, "list", "--url", CLOSED_URL, check=False).stderr

    commit(first)
    run("git", "clone", "-q", first, clone := tmp_path / "clone")
    for folder in source, environment, first:
        shutil.rmtree(folder)
    assert "1 passed" in run("make", "test", cwd=clone).stdout
    assert run("git", "status", "--short", cwd=clone).stdout == "?? uv.lock\n"
    run(clone / ".venv/bin/coldcall", "check", cwd=clone)
    sam(clone, "build")
    assert (clone / ".aws-sam/build/McpFunction/tools/double.py").exists()
    if origin == "wheel":
        server = aws.deploy(clone, "shop", "--config-env", "staging", Auth="none")
        assert server.call("double", {"n": 4}).value == 8


def test_the_workflow_passes_actionlint():
    [workflow] = REPOSITORY.glob("functions/coldcall/tooling/cli/scaffold/.github/workflows/*")
    run(shutil.which("actionlint") or conda_program("actionlint", "actionlint"), workflow)
