"""How long an upstream API may take, and what a model sees of its replies and refusals."""

import json
import os
import time

import pytest

from documents import one
from outages import during
from servers import FAULTS, Loopback

WITHHELD = "this tool does not show the service's message."


@pytest.fixture
def upstream():
    with Loopback(lambda request: (200, {"access_token": "t", "expires_in": 3600})) as api:
        os.environ["UPSTREAM"] = api.url
        yield api


@pytest.fixture
def server(serve, upstream):
    return serve("single", env={"COLDCALL_SECRET_APP": "s"})


@pytest.mark.parametrize(
    ("tool", "said"), [("write", "did not answer in time"), ("signed_write", "could not sign in")]
)
def test_the_time_limit_covers_the_whole_reply(server, upstream, tool, said):
    upstream.fault = "dripping"
    assert said in server.call(tool).failure
    upstream.fault = None
    assert server.call(tool).value


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ({"id": 1, "ssn": "123-45"}, '{"id":1}'),
        ([{"id": 1, "ssn": "123-45"}, "123-45", ["123-45"]], '[{"id":1}]'),
        ({"ssn": "123-45" * 1000, "id": 1}, '{"id":1}'),
        ({"ssn": "123-45"}, WITHHELD),
        ("123-45", WITHHELD),
        (b"ssn: 123-45", WITHHELD),
        (b'{"id": 1, "ssn": "123-45', WITHHELD),
    ],
)
def test_outputs_filters_a_refusal_too(server, upstream, body, shown):
    upstream.respond = lambda request: (404, body)
    assert server.call("narrow").failure == f"HTTP 404: {shown}"
    assert "123-45" in server.call("whole").failure


@pytest.mark.parametrize("step", [86_400, -86_400])
def test_an_upstream_token_ages_by_the_wall_clock(server, upstream, monkeypatch, step):
    server.call("signed_write"), server.call("signed_write")
    wall = time.time
    monkeypatch.setattr(time, "time", lambda: wall() + step)
    server.call("signed_write")
    paths = [request.path for request in upstream.requests]
    assert paths == ["/token", "/record", "/record", "/token", "/record"]


@pytest.mark.parametrize(
    ("verb", "answer", "said", "requests"),
    [
        ("get", (404, {"detail": "No such order"}), "No such order", 1),
        ("get", (503, b"Traceback"), "HTTP 503", 2),
        ("post", (503, b"Traceback"), "outcome is unknown", 1),
        ("delete", (503, b"Traceback"), "outcome is unknown", 1),
        ("get", (302, b"", {"Location": "/elsewhere"}), "never followed", 1),
        ("get", (200, b"x" * 5000), "over 1000 bytes", 1),
    ],
)
def test_failures_are_tool_errors_and_only_safe_verbs_are_retried(
    api, upstream, verb, answer, said, requests
):
    upstream.respond = lambda request: answer
    failure = api(one(verb=verb), max_reply_bytes=1000).call("op").failure
    assert (said in failure, "Traceback" in failure, len(upstream.requests)) == (
        True,
        False,
        requests,
    )


def test_replies_that_are_not_json_become_content(api, upstream):
    server = api(one())
    for media_type, kind in {
        "text/csv; charset=latin-1": "text",
        "image/png": "image",
        "application/pdf": "resource",
    }.items():
        upstream.respond = lambda request, header=media_type: (
            200,
            b"\xe9",
            {"Content-Type": header},
        )
        [block] = server.call("op").result["content"]
        assert (block["type"], block.get("text", "é")) == (kind, "é")
    assert len({request.peer for request in upstream.requests}) == 1


def test_subtypes_with_a_discriminator_go_both_ways(api, upstream):
    def ref(name):
        return {"$ref": f"#/components/schemas/{name}"}

    pet = {"properties": {"kind": {"type": "string"}}, "discriminator": {"propertyName": "kind"}}
    schemas = {"Pet": pet | {"oneOf": [ref("Cat"), ref("Dog")]}}
    for name in "Cat", "Dog":
        schemas[name] = {"allOf": [ref("Pet"), {"properties": {name: {"type": "integer"}}}]}
    content = {"content": {"application/json": {"schema": ref("Pet")}}}
    document = one(verb="post", requestBody=content, responses={"200": content})
    server, cat = api(document | {"components": {"schemas": schemas}}), {"kind": "Cat", "Cat": 1}
    upstream.respond = lambda request: (200, request.body)
    assert server.call("op", {"body": cat}).value == cat
    assert "$ref" not in json.dumps(server.tools())
    assert "The call succeeded" in server.call("op").text


@pytest.mark.parametrize("fault", FAULTS)
def test_an_upstream_api(api, upstream, fault):
    numbers = {"type": "array", "items": {"type": "integer"}}
    responses = {"200": {"content": {"application/json": {"schema": numbers}}}}
    server = api(one(responses=responses), check_output=True)
    upstream.respond = lambda request: (200, [1])
    assert during(upstream, fault, server, "op").failure
    assert server.call("op").value == [1]
