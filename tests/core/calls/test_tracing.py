"""Spans, from OpenTelemetry's own SDK. Its provider is global, so the server is another process."""

import pytest

from support import dev_server, records

TRACE, PARENT = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
TRACEPARENT = {"traceparent": f"00-{TRACE}-{PARENT}-01"}


@pytest.fixture(scope="module")
def traced(project):
    root = project("traced")
    with dev_server(root, root / "log") as server:
        server.spans = lambda: records((root / "spans").read_text())
        yield server


@pytest.mark.parametrize("carrier", ["meta", "headers"])
def test_a_call_is_a_span_under_the_callers_and_is_sent_before_the_reply(traced, carrier):
    traced.call("work", **{carrier: TRACEPARENT})
    query, call = traced.spans()[-2:]
    assert (call["name"], call["kind"]) == ("tools/call work", "SpanKind.SERVER")
    assert (call["context"]["trace_id"], call["parent_id"]) == (f"0x{TRACE}", f"0x{PARENT}")
    assert query["parent_id"] == call["context"]["span_id"]
    assert call["attributes"].pop("faas.invocation_id")
    assert call["attributes"] == {
        "mcp.method.name": "tools/call",
        "mcp.protocol.version": "2026-07-28",
        "jsonrpc.request.id": "1",
        "network.transport": "tcp",
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "work",
    }


def test_the_next_call_has_a_trace_of_its_own(traced):
    traced.call("work", meta=TRACEPARENT)
    traced.rpc("prompts/get", {"name": "greet"}, meta={"traceparent": 5})
    span = traced.spans()[-1]
    assert (span["name"], span["parent_id"]) == ("prompts/get greet", None)


@pytest.mark.parametrize("arguments", [{"fail": True}, {"fail": "private words"}])
def test_a_failure_is_marked_without_its_words(traced, arguments):
    assert traced.call("work", arguments).failure
    span = traced.spans()[-1]
    assert (span["status"], span["attributes"]["error.type"]) == (
        {"status_code": "ERROR"},
        "tool_error",
    )
    assert "private" not in str(span)


def test_a_protocol_error_is_marked_by_its_code(traced):
    code = traced.rpc("resources/read", {"uri": "notes://a"}).error["code"]
    span = traced.spans()[-1]
    assert (span["name"], span["attributes"]["mcp.resource.uri"]) == ("resources/read", "notes://a")
    assert span["attributes"]["rpc.response.status_code"] == str(code)
