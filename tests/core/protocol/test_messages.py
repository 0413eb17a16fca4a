"""What counts as one JSON-RPC message."""

import json

import pytest

from support import MODERN


@pytest.fixture
def server(serve):
    return serve("echoes")


def ping(**members):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"} | members)


def nested(depth):
    return ping(params={"a": "X"}).replace('"X"', "[" * (depth - 2) + "]" * (depth - 2))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("", -32700),
        ("{", -32700),
        (b"\xff\xfe{}", -32700),
        ('{"a": NaN}', -32700),
        ('"\ud800"', -32700),
        (f"[{ping()}]", -32600),
        ("7", -32600),
        (ping(id=None), -32600),
        (ping(id=True), -32600),
        (ping(id=1.5), -32600),
        (ping(jsonrpc="1.0"), -32600),
        (ping(method=7), -32600),
        (ping(params=[1]), -32600),
        (nested(65), -32600),
        (nested(5000), -32600),
    ],
    ids=lambda value: ascii(value)[:50],
)
def test_what_is_not_one_message_is_refused(server, body, code):
    assert server.post(body).code == (400, code)


@pytest.mark.parametrize("body", [nested(64), ping(params=None), "\ufeff" + ping(), ping(id="")])
def test_unusual_but_valid_messages_are_served(server, body):
    assert server.post(body).result == {}


def test_an_id_past_64_bits_comes_back_exactly(server):
    assert server.post(ping(id=2**70 + 1)).json["id"] == 2**70 + 1


@pytest.mark.parametrize("method", ["notifications/initialized", "unheard/of", "tools/call"])
def test_a_notification_is_accepted(server, method):
    reply = server.post({"jsonrpc": "2.0", "method": method}, {"MCP-Protocol-Version": MODERN})
    assert (reply.status, reply.body) == (202, "")
