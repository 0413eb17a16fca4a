"""A deployed function finds the `openapi()` call that each tool was built from."""

import json
import os
import shutil

import pytest

from coldcall.handler import Application
from servers import Loopback

SECRETS = {"COLDCALL_SECRET_CRM": "crm-key", "COLDCALL_SECRET_BANK": "bank-key"}


@pytest.fixture
def upstream():
    """It says backwards which key it was sent, or that would be masked."""
    with Loopback(
        lambda request: (200, [request.path, str(request.headers["Authorization"])[::-1]])
    ) as api:
        yield api


@pytest.fixture
def deploy(serve, upstream, tmp_path):
    """Build in one folder and environment, and run in another."""

    def deploy(**environment):
        server = serve("three", env=SECRETS)
        shutil.copytree(server.root / "tools", tmp_path / "tools")
        os.environ.update(environment, UPSTREAM=upstream.url, PIN="pin-of-the-function")
        server.application = Application(str(tmp_path), server.manifest, server.env)
        return server

    return deploy


def test_a_declaration_that_is_left_out_moves_no_other(deploy):
    server = deploy(AWS_LAMBDA_FUNCTION_NAME="mcp")
    assert server.call("crm_read").value == ["/crm/record", "Bearer crm-key"[::-1]]
    assert server.call("bank_read").value == ["/bank/record", "Bearer bank-key"[::-1]]
    assert "pin-of" not in server.manifest.encode().decode()


@pytest.mark.parametrize(
    ("variable", "tool"), [("AWS_LAMBDA_FUNCTION_NAME", "debug_read"), ("SECOND_CRM", "crm_read")]
)
def test_a_missing_or_ambiguous_declaration_sends_nothing(deploy, upstream, variable, tool):
    assert "Request id" in deploy(**{variable: "set"}).call(tool).failure
    assert upstream.requests == []


@pytest.mark.parametrize("place", ["beside the project", "at a fixed path"])
def test_documents_of_one_name_outside_the_project_are_told_apart(
    serve, upstream, tmp_path, tmp_path_factory, place
):
    folder = tmp_path_factory.mktemp("documents")
    for name in "crm", "bank":
        operation = {"operationId": name, "x-mcp-tool": "Read."}
        (folder / name).mkdir()
        (folder / name / "api.json").write_text(
            json.dumps({"openapi": "3.1.0", "paths": {"/record": {"get": operation}}})
        )
    documents = folder.name if place == "beside the project" else str(folder)
    os.environ.update(UPSTREAM=upstream.url, DOCUMENTS=documents)
    server, deployed = serve("outside"), tmp_path / "var/task"
    shutil.copytree(server.root / "tools", deployed / "tools")
    server.application = Application(str(deployed), server.manifest, server.env)
    assert [server.call(name).value[0] for name in ("crm", "bank")] == [
        "/crm/record",
        "/bank/record",
    ]
