"""MCP Apps, and the headers that copy arguments."""

import pytest

from support import LEGACY, META

UI = META + "ui"
SHOWS = {"extensions": {UI: {"mimeTypes": ["text/html;profile=mcp-app"]}, META + "tasks": {}}}


@pytest.fixture
def server(serve):
    return serve("apps")


@pytest.mark.parametrize(("declared", "listed"), [(SHOWS, {UI: {}}), ({}, None), ([], None)])
def test_a_legacy_client_that_declares_apps_is_told_of_them_alone(server, declared, listed):
    params = {"protocolVersion": LEGACY[0], "capabilities": declared}
    result = server.rpc("initialize", params, revision=LEGACY[0]).result
    assert result["capabilities"].get("extensions") == listed


def test_a_tool_can_tell_whether_its_client_shows_apps(server):
    other = {"extensions": {UI: {"mimeTypes": ["text/plain"]}}}
    seen = [server.call("shows", capabilities=declared).value for declared in (SHOWS, {}, other)]
    assert seen == [[True], [False], [False]]
    assert server.call("shows", revision=LEGACY[0]).value == {"result": [None]}


def test_headers_are_compared_with_the_decoded_arguments(server):
    def deploy(**headers):
        return server.call("deploy", {"target": '{"region":"eu"}'}, headers=headers)

    assert deploy(**{"Mcp-Param-Region": "eu"}).text == "eu"
    assert deploy().code == deploy(**{"Mcp-Param-Region": "us"}).code == (400, -32020)


def test_a_tool_for_an_app_is_not_listed_to_a_client_that_shows_none(server):
    asked = [{"capabilities": SHOWS}, {}, {"capabilities": SHOWS}, {"revision": LEGACY[0]}]
    lists = [server.tools(**options) for options in asked]
    assert ["redraw" in listed for listed in lists] == [True, False, True, True]
    assert all("zoom" in listed for listed in lists)
