"""A route is served from the manifest, and its module says where its service is."""

import json
import os

import pytest

from coldcall.core.calls import loading
from servers import Loopback
from support import CLOSED_URL

DOCUMENT = {"openapi": "3.1.0", "paths": {"/n": {"get": {"x-mcp-tool": "N."}}}}


@pytest.fixture
def deploy(serve):
    with Loopback(lambda request: (200, [request.headers["X-Pin"]])) as upstream:

        def deploy(name):
            os.environ.update(UPSTREAM=CLOSED_URL, PIN="of-the-build")
            server = serve(name, files={"tools/api.json": json.dumps(DOCUMENT)})
            os.environ.update(UPSTREAM=upstream.url, PIN="of-the-function")
            loading.unmount()
            return server

        yield deploy


def test_a_route_does_not_need_its_document(deploy):
    server = deploy("written_out")
    (server.root / "tools/api.json").unlink()
    assert server.call("get_n").value == ["fixed"]


@pytest.mark.parametrize("name", ["computed", "wrapped"])
def test_options_that_a_module_computes_are_the_deployed_functions_own(deploy, name):
    server = deploy(name)
    assert server.call("get_n").value == ["of-the-function"]
    assert b"of-the-build" not in server.manifest.encode()
