"""What each revision is offered, what it must send, and how it is refused."""

import pytest

from support import LEGACY, META, MODERN, REVISIONS, request


@pytest.fixture
def server(serve):
    return serve("echoes", 'instructions = "Be kind."')


def test_discover_names_every_revision_and_the_server(server):
    result = server.rpc("server/discover").result
    assert result["supportedVersions"] == REVISIONS
    assert (result["ttlMs"], result["cacheScope"]) == (1_800_000, "public")
    assert result["resultType"] == "complete"
    assert result["_meta"][META + "serverInfo"] == {"name": "demo", "version": "1.2"}
    assert result["instructions"] == "Be kind."
    assert result["capabilities"]["tools"] == {}
    assert "prompts" not in result["capabilities"]


@pytest.mark.parametrize("offered", [*LEGACY, MODERN, "1999-01-01", None, []])
def test_initialize_echoes_a_served_revision_or_offers_the_latest(server, offered):
    message = {"jsonrpc": "2.0", "id": 0, "method": "initialize"}
    reply = server.post(message | {"params": {"protocolVersion": offered}})
    assert reply.result["protocolVersion"] == (offered if offered in LEGACY else LEGACY[0])
    assert reply.json["id"] == 0
    assert "mcp-session-id" not in reply.headers


@pytest.mark.parametrize("revision", REVISIONS)
def test_every_revision_lists_and_calls(server, revision):
    listing = server.rpc("tools/list", revision=revision).result
    assert [tool["name"] for tool in listing["tools"]] == ["echo", "routed"]
    assert listing.get("cacheScope") == ("private" if revision == MODERN else None)
    assert server.call("echo", {"text": "é"}, revision=revision).text == "é"


@pytest.mark.parametrize("key", ["protocolVersion", "clientCapabilities"])
def test_a_modern_request_needs_its_meta(server, key):
    message, headers = request("tools/list")
    del message["params"]["_meta"][META + key]
    assert server.post(message, headers).code == (400, -32602)


def test_an_unserved_revision_names_those_that_are(server):
    message, headers = request("tools/list")
    message["params"]["_meta"][META + "protocolVersion"] = "2099-01-01"
    assert server.post(message, headers).code == (400, -32020)
    reply = server.post(message, headers | {"MCP-Protocol-Version": "2099-01-01"})
    assert reply.code == (400, -32022)
    assert reply.error["data"] == {"supported": REVISIONS, "requested": "2099-01-01"}
    assert server.rpc("ping", revision="2020-01-01").code == (400, -32022)


@pytest.mark.parametrize("method", ["initialize", "ping", "subscriptions/listen", "prompts/list"])
def test_a_method_that_the_modern_revision_lacks_is_404(server, method):
    assert server.rpc(method).code == (404, -32601)


def test_legacy_errors_go_out_at_200(server):
    assert server.rpc("server/discover", revision=LEGACY[0]).code == (200, -32601)
    assert server.call("nothing", revision=LEGACY[0]).code == (200, -32602)


@pytest.mark.parametrize("name", ["hidden", "scoped"])
def test_without_sign_in_a_restricted_tool_looks_like_a_missing_one(server, name):
    reply = server.call(name, {"region": "no header for this"})
    assert reply.code == (200, -32602)
    assert reply.body == server.call("nothing").body.replace("nothing", name)


def test_something_unforeseen_is_an_internal_error_with_the_request_id(server, capsys):
    server.application.server.catalog = None
    modern, legacy = server.rpc("tools/list"), server.rpc("tools/list", revision=LEGACY[0])
    assert (modern.code, legacy.code) == ((500, -32603), (200, -32603))
    assert modern.error["message"].split()[-1] in capsys.readouterr().out
