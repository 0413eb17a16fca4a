"""A mounted URL is called with each user's own token."""

import json
import os

from browser import Browser, Provider
from servers import Loopback

RESULTS = {
    "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}},
    "tools/list": {"tools": [{"name": "pay", "description": "Pay.", "inputSchema": {}}]},
    "tools/call": {"content": [{"type": "text", "text": "paid"}]},
}


def test_a_token_that_expires_during_the_call_leaves_one_run_with_its_result(with_page):
    def wiki(request):
        message = json.loads(request.body or "{}")
        if runs:
            provider.refresh_tokens.clear()
            return 401, b""
        if message.get("method") == "tools/call":
            runs.append(request.headers["Authorization"])
        if message.get("method") not in RESULTS:
            return 400 if "id" in message else 202, b""
        reply = {"jsonrpc": "2.0", "id": message["id"], "result": RESULTS[message["method"]]}
        return 200, reply, {"Mcp-Session-Id": "1"}

    runs = []
    with Provider() as provider, Loopback(wiki) as remote:
        os.environ.update(PROVIDER=provider.url, REMOTE=remote.url, COLDCALL_SECRET_WIKI_TOKEN="a1")
        server = with_page("connected_remote")
        Browser(server, server.issuer, provider).answer(server.call("pay"))
        assert (server.call("pay").text, runs) == ("paid", ["Bearer access-ada-0"])
