"""What real clients send that the specification does not ask for."""

import pytest


@pytest.fixture(scope="module")
def server(serve):
    return serve()


def message(method, params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def test_an_empty_array_is_no_parameters(server):
    assert server.post(message("ping", [])).result == {}
    assert server.post(message("ping", [1])).code == (400, -32600)


@pytest.mark.parametrize(
    ("offered", "agreed"), [("2025-01-15", "2025-11-25"), ("2025-06-18", "2025-06-18")]
)
def test_initialize_negotiates_from_its_body(server, offered, agreed):
    header = {"MCP-Protocol-Version": "2025-01-15"}
    reply = server.post(message("initialize", {"protocolVersion": offered}), header)
    assert reply.result["protocolVersion"] == agreed
    assert server.post(message("ping", {}), header).code == (400, -32022)


@pytest.mark.parametrize(
    ("method", "key"),
    [
        ("prompts/list", "prompts"),
        ("resources/list", "resources"),
        ("resources/templates/list", "resourceTemplates"),
    ],
)
def test_a_list_that_is_not_offered_is_empty_for_a_legacy_client(server, method, key):
    assert server.rpc(method, revision="2025-06-18").result == {key: []}
    assert server.rpc(method).code == (404, -32601)
