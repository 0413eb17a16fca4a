"""What an upstream API is sent for a tool's arguments, and where."""

import json
import os

import pytest

from coldcall.compiler.compilation import compile_project
from documents import ORDER, ORDERS, one

LIST, PAIR = ["a", "b"], {"r": 1, "g": True}
OBJECT = {"type": "object", "properties": {"r": {}, "g": {}}}


def test_a_body_that_clashes_goes_under_body_and_may_be_recursive(api, upstream):
    server, body = api(publish={"putParts": "Put."}), {"id": 1, "parts": [{"parts": [{"id": 2}]}]}
    assert (
        "body.parts[0].parts[0].id"
        in server.call(
            "putParts", {"id": "a", "body": {"parts": [{"parts": [{"id": "x"}]}]}}
        ).failure
    )
    server.call("putParts", {"id": "a", "body": body})
    [sent] = upstream.requests
    assert (sent.method, sent.path, json.loads(sent.body)) == ("PUT", "/v1/orders/a/parts", body)


def test_one_operation_can_be_two_tools_with_fixed_values_and_fewer_properties(api, upstream):
    narrow = {
        "description": "Open.",
        "name": "open",
        "query": {"status": "open"},
        "outputs": ["id"],
    }
    staff = {"description": "All.", "groups": ["staff"]}
    create = {"description": "Create.", "inputs": ["total"]}
    server = api(publish={"listOrders": [narrow, staff], "createOrder": create})
    assert list(server.tools()) == ["createOrder", "open"]
    assert list(server.tools()["open"]["outputSchema"]["items"]["properties"]) == ["id"]
    assert server.call("open", {"query": {"status": "paid"}}).failure
    assert server.call("createOrder", {"total": 1, "card": "x"}).failure
    reply = server.call("open", {"query": {"country": "NO"}})
    assert (reply.text, reply.value) == ('[{"id":"1"}]', [{"id": "1"}])
    assert [request.path for request in upstream.requests] == ["/v1/orders?country=NO&status=open"]


@pytest.mark.parametrize("value", ["", ".", "..", "a/b", "..\\a", "//example.invalid"])
def test_no_value_leaves_its_path_segment(api, upstream, value):
    assert api(one("/x/{id}")).call("op", {"id": value}).failure
    assert upstream.requests == []


@pytest.mark.parametrize(
    ("parameter", "value", "sent"),
    [
        ({"in": "path"}, "a?b#c %2e\r\né", "/a%3Fb%23c%20%252e%0D%0A%C3%A9"),
        ({"in": "path"}, LIST, "/a,b"),
        ({"in": "path", "explode": True}, PAIR, "/r=1,g=true"),
        ({"in": "path", "style": "label", "explode": True}, LIST, "/.a.b"),
        ({"in": "path", "style": "matrix"}, LIST, "/;p=a,b"),
        ({"in": "path", "style": "matrix", "explode": True}, LIST, "/;p=a;p=b"),
        ({"in": "query"}, "a&admin=1#", "/x?p=a%26admin%3D1%23"),
        ({"in": "query"}, None, "/x"),
        ({"in": "query"}, LIST, "/x?p=a&p=b"),
        ({"in": "query", "explode": False}, LIST, "/x?p=a,b"),
        ({"in": "query", "style": "spaceDelimited"}, LIST, "/x?p=a%20b"),
        ({"in": "query", "style": "pipeDelimited"}, LIST, "/x?p=a%7Cb"),
        ({"in": "query", "style": "deepObject"}, PAIR, "/x?p%5Br%5D=1&p%5Bg%5D=true"),
        ({"in": "query", "schema": OBJECT}, PAIR, "/x?r=1&g=true"),
        ({"in": "query", "schema": OBJECT}, {"r": LIST}, "/x?r=a&r=b"),
        ({"in": "query"}, {"admin": 1}, "/x?p%5Badmin%5D=1"),
        ({"in": "query", "content": {"application/json": {"schema": {}}}}, [1], "/x?p=%5B1%5D"),
        ({"in": "query", "schema": OBJECT}, {"admin": 1}, None),
        ({"in": "query", "explode": False}, ["a,b"], None),
        ({"in": "query", "style": "deepObject"}, {"a][b": 1}, None),
    ],
)
def test_parameter_styles_are_honoured_and_text_stays_text(api, upstream, parameter, value, sent):
    in_path = parameter["in"] == "path"
    document = one(
        "/{p}" if in_path else "/x", parameters=[{"name": "p", "schema": {}} | parameter]
    )
    reply = api(document).call("op", {"p": value} if in_path else {"query": {"p": value}})
    assert [request.path for request in upstream.requests] == ([f"/v1{sent}"] if sent else [])
    assert bool(reply.result.get("isError")) == (sent is None)


@pytest.mark.parametrize(
    ("media_type", "schema", "arguments", "sent"),
    [
        ("application/json", {"type": "array"}, {"body": [1]}, b"[1]"),
        ("application/merge-patch+json", OBJECT, {"r": None}, b'{"r":null}'),
        (
            "application/x-www-form-urlencoded",
            OBJECT,
            {"r": "a&b", "g": [1, 2]},
            b"r=a%26b&g=1&g=2",
        ),
        ("text/plain", {"type": "string"}, {"body": "é"}, "é".encode()),
    ],
)
def test_each_kind_of_body_is_sent_as_declared(api, upstream, media_type, schema, arguments, sent):
    api(one(verb="post", requestBody={"content": {media_type: {"schema": schema}}})).call(
        "op", arguments
    )
    [request] = upstream.requests
    assert (request.headers["Content-Type"], request.body) == (media_type, sent)


def test_the_base_url_comes_from_the_environment_or_the_document(project, serve, upstream):
    files = {"tools/api.yaml": ORDERS}
    built = compile_project(project("url_in_document", files=files)).encode()
    assert b'"https://eu.orders.example/v1"' in built
    regional = {"url": upstream.url + "/{region}/v1", "variables": {"region": {"default": "eu"}}}
    document = json.dumps(one() | {"servers": [regional]})
    serve("url_in_document", files={"tools/api.yaml": document}).call("op")
    assert [request.path for request in upstream.requests] == ["/eu/v1/x"]

    server = serve("url_in_environment", files=files)
    (server.root / "tools/api.yaml").unlink()
    assert "ORDERS has no value" in server.call("listOrders").failure
    os.environ["ORDERS"] = upstream.url
    assert server.call("listOrders").value == [ORDER]
