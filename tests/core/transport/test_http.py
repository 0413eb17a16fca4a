"""HTTP's rules in docs/protocol.md, and the events and headers that real callers send."""

import base64
import json

import pytest

from coldcall.tooling.local.events import http_event
from support import request

APP = "https://app.example.com"


@pytest.fixture
def server(serve):
    return serve("mirrored", f'origins = ["{APP}/"]')


def test_an_unlisted_origin_is_refused_before_anything_else(server):
    reply = server.post("{", {"Origin": "https://evil.example"}, method="GET")
    assert reply.status == 403
    assert "access-control-allow-origin" not in reply.headers


def test_a_listed_origin_gets_cors_and_preflight(server):
    asked = {"Origin": APP, "Access-Control-Request-Headers": "mcp-param-region,\r\nx: y"}
    preflight = server.post("", asked, method="OPTIONS")
    assert preflight.status == 204
    assert preflight.headers["access-control-allow-headers"] == "mcp-param-region, x, y"
    reply = server.call("echo", headers={"Origin": APP})
    assert reply.headers["access-control-allow-origin"] == APP
    assert "WWW-Authenticate" in reply.headers["access-control-expose-headers"]


@pytest.mark.parametrize("method", ["GET", "DELETE", "PUT"])
def test_only_post_is_served(server, method):
    reply = server.post("", {"Accept": "text/event-stream"}, method=method)
    assert (reply.status, reply.headers["allow"]) == (405, "POST")


def test_an_oversized_body_is_refused_with_the_limit(server):
    reply = server.post(" " * (4 * 1024 * 1024 + 1))
    assert reply.status == 413
    assert "4194304" in reply.error["message"]


@pytest.mark.parametrize("header", ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"])
@pytest.mark.parametrize("value", [None, "2025-11-25", "=?base64?!!?="])
def test_modern_headers_must_match_the_body(server, header, value):
    assert server.call("echo", headers={header: value}).code == (400, -32020)


@pytest.mark.parametrize(
    ("arguments", "headers", "served"),
    [
        ({"region": "eu"}, {"Mcp-Param-Region": "eu"}, True),
        ({"region": "é "}, {"Mcp-Param-Region": "=?base64?w6kg?="}, True),
        ({"region": "eu", "n": 42}, {"Mcp-Param-Region": "eu", "Mcp-Param-N": "42.0"}, True),
        ({"region": "eu", "n": None}, {"Mcp-Param-Region": "eu"}, True),
        ({"region": "eu"}, {}, False),
        ({"region": "eu"}, {"Mcp-Param-Region": "EU"}, False),
        ({"region": "é"}, {"Mcp-Param-Region": "é"}, False),
        ({"region": "eu"}, {"Mcp-Param-Region": "eu", "Mcp-Param-N": "1"}, False),
    ],
)
def test_mirrored_arguments_must_match(server, arguments, headers, served):
    reply = server.call("routed", arguments, headers=headers)
    assert reply.text == arguments["region"] if served else reply.code == (400, -32020)


@pytest.mark.parametrize("accept", [None, "*/*", "application/json", "text/event-stream"])
def test_any_accept_and_charset_is_served(server, accept):
    headers = {"Accept": accept, "Content-Type": "application/json; charset=utf-8"}
    assert server.call("echo", headers=headers).text == "hi"


def test_every_shape_of_event_gets_the_same_answer(server):
    message, headers = request("tools/call", {"name": "echo", "arguments": None})
    body = json.dumps(message)
    v2 = http_event("POST", "/mcp", [], body)
    v1 = {"httpMethod": "POST", "path": "/mcp", "headers": headers, "body": body}
    shapes = [
        v2 | {"headers": {name.upper(): value for name, value in headers.items()}},
        v2 | {"headers": headers, "rawPath": "/mcp/"},
        v1,
        v1 | {"body": base64.b64encode(body.encode()).decode(), "isBase64Encoded": True},
        v1 | {"headers": None, "multiValueHeaders": {k: [v] for k, v in headers.items()}},
        v1 | {"path": "/prod/mcp", "requestContext": {"stage": "prod"}},
    ]
    assert [server.invoke(event).text for event in shapes] == ["hi"] * len(shapes)


@pytest.mark.parametrize("event", [None, {}, [], "text", {"httpMethod": 7, "path": "/mcp"}])
def test_an_event_from_elsewhere_is_refused_by_name(server, event):
    reply = server.invoke(event)
    assert reply.status == 400
    assert "API Gateway" in reply.body


def test_the_path_comes_from_the_configured_url(serve):
    server = serve("mirrored", env={"COLDCALL_URL": "https://example.com/v1/tools"})
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert server.post(ping, path="/v1/tools").result == {}
    assert server.post(ping).status == 404
    assert server.get("/.well-known/openid-configuration").status == 404
