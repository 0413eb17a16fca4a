"""Links and connections in the deployed stack's own tables and secrets, on the emulator."""

import json
from urllib.parse import urlencode

from browser import Browser, Provider, link_in


def test_a_confirmation_and_a_connection(aws, keyed_stack):
    server = keyed_stack
    with Provider() as provider:
        provider.expires_in, arguments = 1, {"provider": provider.url}
        browser = Browser(server, provider)
        first = server.call("whoami", arguments)
        browser.request("POST", link_in(first), urlencode({"coldcall.secret": server.token}))
        assert "saved" in browser.answer(first).text
        assert "is connected" in browser.answer(server.call("whoami", arguments)).text
        assert server.call("whoami", arguments).text == "access-ada-1"
        assert link_in(server.call("whoami", arguments)) != link_in(first)

    table, dynamodb = server.outputs["DataTableName"], aws.client("dynamodb")
    items = dynamodb.scan(TableName=table)["Items"]
    [item] = [item for item in items if item["sk"]["S"].endswith("#connection#tracker")]
    assert json.loads(item["data"]["B"])["sealed"].startswith("v1.")
