"""A call as a span, by OpenTelemetry's semantic conventions for MCP.

Only a process that has loaded OpenTelemetry's SDK imports this.
"""

import threading
import time

from opentelemetry import context, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from coldcall.core.manifest.entries import Entry
from coldcall.core.protocol.errors import NotFound, ProtocolError
from coldcall.core.protocol.outcomes import Outcome
from coldcall.core.protocol.request import Request

_FLUSH_SECONDS = 2


class CallSpan:
    def __init__(self, request: Request, entry: Entry, started_ns: int) -> None:
        self._request = request
        name = method = request.message.method
        attributes = {
            "mcp.method.name": method,
            "mcp.protocol.version": request.client.revision.name,
            "jsonrpc.request.id": str(request.message.id)[:200],
            "network.transport": "pipe" if request.channel.holds_connection else "tcp",
            "faas.invocation_id": request.id,
        }
        if entry.kind == "tools":
            attributes |= {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": entry.name}
            name = f"{method} {entry.name}"
        elif entry.kind == "prompts":
            attributes["gen_ai.prompt.name"], name = entry.name, f"{method} {entry.name}"
        else:
            attributes["mcp.resource.uri"] = request.message.params["uri"]

        # The caller's span is the parent. Lambda's own, where a layer has made one, is then linked.
        ambient = trace.get_current_span().get_span_context()
        parent = TraceContextTextMapPropagator().extract(request.trace, context.get_current())
        displaced = (
            ambient.is_valid and trace.get_current_span(parent).get_span_context() != ambient
        )
        self._span = trace.get_tracer("coldcall").start_span(
            name,
            parent,
            trace.SpanKind.SERVER,
            attributes,
            [trace.Link(ambient)] if displaced else None,
            started_ns,
        )

    def make_current(self) -> None:
        """Called among the call's own variables, which end with it."""
        context.attach(trace.set_span_in_context(self._span))

    def end(self, ending: Outcome | BaseException) -> None:
        """No message is recorded, since one may quote an argument."""
        if isinstance(ending, ProtocolError | NotFound):
            missing = self._request.client.revision.resource_not_found
            code = str(getattr(ending, "code", missing))
            self._span.set_attribute("rpc.response.status_code", code)
            self._fail(code)
        elif isinstance(ending, BaseException):
            self._fail(type(ending).__name__)
        elif ending.name == "tool_error":
            self._fail("tool_error")
        self._span.end()

        # Lambda freezes the process after the reply. Exporters ignore the time that they are given.
        if flush := getattr(trace.get_tracer_provider(), "force_flush", None):
            flushing = threading.Thread(target=flush, daemon=True)
            flushing.start()
            flushing.join(max(0.1, min(_FLUSH_SECONDS, self._request.cutoff - time.monotonic())))

    def _fail(self, kind: str) -> None:
        self._span.set_attribute("error.type", kind)
        self._span.set_status(trace.StatusCode.ERROR)
