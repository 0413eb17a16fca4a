"""What a project needs of its stack is checked before it is deployed."""

import shutil

import pytest

from coldcall.compiler import stack
from support import REPOSITORY


@pytest.fixture
def stacked(tmp_path):
    for name in "template.yaml", "samconfig.toml":
        shutil.copy(REPOSITORY / name, tmp_path)
    shutil.copytree(REPOSITORY / "infra", tmp_path / "infra")
    return tmp_path


@pytest.mark.parametrize("name", ["needs_the_table", "needs_confirmation"])
def test_tools_that_need_the_table_are_caught_when_it_is_off(stacked, serve, name):
    document = serve(name).manifest
    assert stack.check(stacked, document) == []
    (stacked / "samconfig.toml").write_text(
        '[lean.deploy.parameters]\nparameter_overrides = ["Tasks=false"]'
    )
    assert "[lean] has Tasks=false" in stack.check(stacked, document)[0].message


def test_a_scope_that_the_pool_lacks_is_caught_before_deployment(stacked, serve):
    manifest = serve("needs_a_scope").manifest
    [problem] = stack.check(stacked, manifest)
    assert "orders.read, which the user pool lacks" in problem.message

    (stacked / "samconfig.toml").write_text(
        '[default.deploy.parameters]\nparameter_overrides = "Path=\\"/a\\" Auth=\\"key\\""'
    )
    assert stack.check(stacked, manifest) == []

    (stacked / "samconfig.toml").unlink()
    cognito = stacked / "infra/cognito.yaml"
    cognito.write_text(cognito.read_text().replace("# YOURS: - ", "- "))
    assert stack.check(stacked, manifest) == []
