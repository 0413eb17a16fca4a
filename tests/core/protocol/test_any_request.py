"""Whatever arrives, the reply is well formed."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp_types import methods

from coldcall.tooling.local.events import LambdaContext, http_event
from coldcall.tooling.local.sqlite import LocalStore
from properties import JSON, seeded
from support import META, MODERN, REPOSITORY, REVISIONS, Endpoint, request


def mostly(*values):
    return st.sampled_from(values) | st.sampled_from(values) | JSON


def some(**members):
    return st.fixed_dictionaries({}, optional=members)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = LocalStore(tmp_path_factory.mktemp("store"))
    return Endpoint(
        REPOSITORY / "tests/conformance/project", {"COLDCALL_STATE_KEY": "k"}, store=store
    )


METHODS = [
    *("server/discover", "initialize", "ping", "logging/setLevel", "tools/list", "prompts/list"),
    *("resources/list", "resources/templates/list", "completion/complete", "tasks/get"),
    *("tools/call", "prompts/get", "resources/read") * 4,
]
NAMES = [
    *("greet", "test_audio_content", "test_multiple_content_types", "test_tool_with_progress"),
    *(
        "test_logging_tool",
        "json_schema_2020_12_tool",
        "test_input_required_result_multiple_inputs",
    ),
    *("test_prompt_with_image", "test_prompt_with_arguments", "test_input_required_result_prompt"),
]
PARAMS = st.fixed_dictionaries(
    {"name": mostly(*NAMES), "uri": mostly("test://static-binary", "test://template/%41/data")},
    optional={
        "arguments": some(name=JSON, arg1=JSON, arg2=JSON, email=JSON) | JSON,
        "inputResponses": some(
            user_name=some(action=mostly("accept"), content=some(name=JSON)), greeting=JSON
        )
        | JSON,
        "ref": some(type=mostly("ref/prompt"), name=mostly(*NAMES), uri=JSON),
        "argument": some(name=mostly("arg1"), value=mostly("p")),
        **dict.fromkeys(["cursor", "protocolVersion", "taskId", "context"], JSON),
        "level": mostly("info"),
    },
)
CAPABILITIES = {"elicitation": {}, "sampling": {}, "roots": {}, "extensions": {META + "tasks": {}}}


@settings(seeded, max_examples=1200)
@given(
    st.sampled_from(METHODS),
    PARAMS,
    st.sampled_from([MODERN, *REVISIONS]),
    some(progressToken=mostly(1)),
)
def test_every_reply_fits_the_official_types_of_its_revision(
    server, method, params, revision, meta
):
    message, headers = request(method, params, revision, CAPABILITIES, meta)
    named = (
        params["uri"]
        if method == "resources/read"
        else params.get("taskId" if "task" in method else "name")
    )
    headers |= {
        "Accept": "text/event-stream",
        "Mcp-Name": named if isinstance(named, str) else None,
    }
    reply = server.post(message, headers)
    *notifications, last = reply.messages
    for notification in notifications:
        methods.parse_server_notification(notification["method"], revision, notification["params"])
    assert (last["jsonrpc"], last["id"]) == ("2.0", 1)
    if "result" in last:
        methods.validate_server_result(method, revision, last["result"])
    elif last["error"]["code"] == -32603:  # A prompt that asks a question has no isError to set.
        assert revision != MODERN
        assert "Use a newer client" in last["error"]["message"]
    else:
        assert last["error"]["code"] in (-32601, -32602, -32020 if revision == MODERN else -32002)


HEADERS = st.dictionaries(
    st.sampled_from(
        ["origin", "accept", "MCP-Protocol-Version", "mcp-method", "mcp-name", "traceparent"]
    ),
    mostly(*REVISIONS, "tools/call"),
)
BODIES = some(
    jsonrpc=mostly("2.0"),
    id=mostly(1),
    method=mostly(*METHODS),
    params=some(
        _meta=some(
            **{META + "protocolVersion": mostly(*REVISIONS), META + "clientCapabilities": JSON}
        )
    )
    | JSON,
).map(json.dumps)
EVENTS = JSON | st.builds(
    dict.__or__,
    (BODIES | st.binary() | st.text()).map(lambda body: http_event("POST", "/mcp", [], body)),
    some(headers=HEADERS)
    | some(
        **dict.fromkeys(
            ["requestContext", "rawPath", "body", "multiValueHeaders", "isBase64Encoded"], JSON
        )
    ),
)


@settings(seeded, max_examples=1500)
@given(EVENTS)
def test_any_event_gets_a_well_formed_reply(server, event):
    reply = server.application.handle(event, LambdaContext(30))
    assert reply["statusCode"] in (200, 202, 400, 403, 404, 405)
    assert reply["body"] == "" or isinstance(json.loads(reply["body"].encode()), dict)
    assert all(value.isprintable() for value in reply["headers"].values())
