"""The bodies, headers, paths and replies that services have in the documents they publish."""

import json
import logging
import os
from email import message_from_bytes

import jsonschema_rs
import pytest

from servers import Loopback

KEY, QUERY = "s3/cr+t", "appid=s3%2Fcr%2Bt"
ENV = {"COLDCALL_SECRET_KEY": KEY}


@pytest.fixture(scope="module")
def depot(serve):
    with Loopback() as upstream, pytest.MonkeyPatch.context() as patch:
        patch.setenv("UPSTREAM", upstream.url)
        server = serve("depot", env=ENV)
        yield server, upstream


@pytest.fixture
def call(depot):
    """Gives the tool's reply, and the request that the service got, if it got one."""
    server, upstream = depot
    os.environ.update(ENV)

    def call(tool, arguments=None, answer=(204, b"")):
        upstream.requests.clear()
        upstream.respond = lambda request: answer
        return server.call(tool, arguments or {}), next(iter(upstream.requests), None)

    return call


def parts(request):
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    return [
        (
            part.get_param("name", header="Content-Disposition"),
            part.get_filename(),
            part["Content-Type"],
            part.get_payload(decode=True),
        )
        for part in message_from_bytes(head + request.body).get_payload()
    ]


def test_a_multipart_body_has_its_fields_and_then_its_files(call):
    more = [{"content": "YQ", "filename": "a.png"}, {"content": "Yg==", "filename": 'b"\r\nX: \\'}]
    arguments = {
        "file": "/wA=",
        "more": more,
        "caption": "é",
        "tags": ["a", "b"],
        "place": {"x": 1},
    }
    assert parts(call("photo", arguments)[1]) == [
        ("caption", None, None, "é".encode()),
        ("tags", None, None, b"a"),
        ("tags", None, None, b"b"),
        ("place", None, "application/json", b'{"x":1}'),
        ("file", "file", "application/octet-stream", b"\xff\0"),
        ("more", "a.png", "image/png", b"a"),
        ("more", "b%22%0D%0AX: %5C", "application/octet-stream", b"b"),
    ]


@pytest.mark.parametrize(
    ("tool", "arguments", "media_type", "sent"),
    [
        ("bytes", {"body": "/w\nA="}, "octet-stream", b"\xff\0"),
        ("anything", {"body": "_wA"}, "octet-stream", b"\xff\0"),
        ("xml", {"body": "<a>é</a>"}, "xml", "<a>é</a>".encode()),
        ("patch", {"driver": "Ann"}, "merge-patch+json", b'{"driver":"Ann"}'),
        ("patch", {"body": [{"op": "test"}]}, "json-patch+json", b'[{"op":"test"}]'),
        ("add", {"type": "a", "stops": '["b"]'}, "json", b'{"$type":"a","stops[]":["b"]}'),
        ("add", {"$type": "a", "stops[]": ["b"]}, "json", b'{"$type":"a","stops[]":["b"]}'),
        ("add", {"fast": "true", "speed": 80}, "json", b'{"fast":true,"speed":80}'),
        ("add", {"weight": 5, "query": None}, "json", b'{"weight":5}'),
        ("add", {"driver": None, "guard": None}, "json", b'{"guard":null}'),
    ],
)
def test_a_body_arrives_as_the_service_expects_it(call, tool, arguments, media_type, sent):
    _, request = call(tool, arguments)
    assert (request.headers["Content-Type"], request.body) == (f"application/{media_type}", sent)


@pytest.mark.parametrize(
    ("tool", "arguments", "target"),
    [
        ("map", {"rest": "north/a b.svg"}, "/maps/north/a%20b.svg?"),
        ("map", {"rest+": "a?b"}, "/maps/a%3Fb?"),
        ("project", {"id": "rail/signals"}, "/projects/rail%2Fsignals?"),
        ("add", {"query": '{"cars": "41"}'}, "/trains?cars=41&"),
        ("add", {"query": {"cars": None}}, "/trains?"),
    ],
)
def test_a_target_has_the_arguments_and_then_the_key(call, tool, arguments, target):
    assert call(tool, arguments)[1].path == target + QUERY


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("map", {"rest": "a/../../b"}, "cannot be . or .."),
        ("map", {"rest": "/a"}, "start with a slash"),
        ("map", {"rest": "admin/1"}, "another operation"),
        ("map", {"rest": "a" * 21}, "20 characters"),
        ("project", {"id": "../a"}, "cannot be . or .."),
        ("plain_project", {"id": "a/b"}, "allow_slashes"),
        ("bytes", {"body": "hello, world"}, "base64"),
        ("bytes", {"body": "hello world"}, "base64"),
        ("photo", {"file": {"content": "", "content_type": "a/b\r\nX: y"}}, "media type"),
        ("narrow_patch", {"body": [{"op": "remove"}]}, "body"),
        ("depots", {}, "headers"),
        ("depots", {"headers": {"X-Depot": "a\r\nX: y"}}, "printable ASCII"),
        ("depots", {"headers": {"X-Depot": "a"}, "query": {"appid": "mine"}}, "query"),
    ],
)
def test_nothing_is_sent_for_a_value_that_would_leave_its_place(call, tool, arguments, said):
    reply, request = call(tool, arguments)
    assert (said in reply.failure, request) == (True, None)


def test_the_model_gives_only_the_headers_that_can_be_its_own(depot, call):
    tools = depot[0].tools()
    offered = tools["depots"]["inputSchema"]["properties"]["headers"]
    assert list(offered["properties"]) == ["X-Depot", "If-Match", "X-Version"]
    assert list(tools["add"]["inputSchema"]["properties"])[:3] == ["query", "type", "stops"]
    _, request = call("depots", {"headers": {"X-Depot": "York", "If-Match": '"7"'}})
    names = "X-Depot", "If-Match", "X-Version", "X-Tenant"
    assert [request.headers[name] for name in names] == ["York", '"7"', "2031", "north"]


@pytest.mark.parametrize(
    ("tool", "answer", "value"),
    [
        ("train", (200, {"driver": None, "speed": 80}), {"driver": None, "speed": 80}),
        ("train", (200, {"state": "new", "crew": 7}), {"state": "new", "crew": 7}),
        ("train", (200, [1]), {"result": [1]}),
        ("train", (200, b"OK"), {"result": "OK"}),
        ("train", (200, b"\n"), {}),
        ("train", (204, b""), {}),
        ("narrow", (200, {"state": 1, "pin": 1, "crew": "pin"}), {"state": 1, "crew": None}),
        ("narrow", (200, [{"state": 1, "pin": 1}, "pin"]), {"result": [{"state": 1}, None]}),
        ("narrow", (200, b"pin"), {}),
    ],
)
def test_a_reply_that_departs_from_its_document_still_arrives(depot, call, tool, answer, value):
    result = call(tool, answer=answer)[0].result
    assert (result.get("isError"), result["structuredContent"]) == (None, value)
    assert "pin" not in json.dumps(result)
    jsonschema_rs.validate(depot[0].tools()[tool]["outputSchema"], value)


def test_an_author_can_hold_a_service_to_its_document(call):
    assert call("exact", answer=(200, {"state": "new"}))[0].failure
    assert call("exact", answer=(200, {"state": "late"}))[0].value == {"state": "late"}


def test_declared_headers_reach_the_model_and_the_key_does_not(call, caplog):
    caplog.set_level(logging.DEBUG, "urllib3")
    headers = {"Link": f"</t?{QUERY}>", "x-total-count": "9", "Set-Cookie": "a=b", "Via": "c"}
    reply, _ = call("train", answer=(200, {"next": f"/t?{QUERY}"}, headers))
    assert [block["text"] for block in reply.result["content"]] == [
        '{"next":"/t?appid=[hidden]"}',
        "Link: </t?appid=[hidden]>\nX-Total-Count: 9",
    ]
    reply, _ = call("train", answer=(403, f"{KEY} in {QUERY}".encode()))
    assert reply.failure == "HTTP 403: [hidden] in appid=[hidden]"
    assert ("GET /trains?[hidden]" in caplog.text, QUERY in caplog.text) == (True, False)


def test_a_mounted_server_takes_its_key_in_the_query_too(serve):
    def respond(request):
        message = json.loads(request.body)
        result = {
            "supportedVersions": ["2026-07-28"],
            "capabilities": {"tools": {}},
            "resultType": "complete",
            "tools": [{"name": "t", "description": "T.", "inputSchema": {"type": "object"}}],
            "content": [{"type": "text", "text": request.path}],
        }
        return 200, {"jsonrpc": "2.0", "id": message.get("id"), "result": result}

    with Loopback(respond) as remote:
        os.environ.update(ENV, REMOTE=f"{remote.url}/mcp?v=1")
        assert serve("keyed_remote", env=ENV).call("t").text == "/mcp?v=1&appid=[hidden]"
    assert {request.path for request in remote.requests} == {f"/mcp?v=1&{QUERY}"}
