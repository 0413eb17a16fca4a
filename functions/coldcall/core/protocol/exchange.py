"""What has become known about one request. The audit record is made from it."""

import re
import time
from collections.abc import Sequence

from coldcall.core.codec import Json
from coldcall.core.protocol.messages import ClientProfile, JsonRpcMessage
from coldcall.core.protocol.request import Caller, Channel, Request, tenancy

_OVERTIME_SECONDS = 1.5
"""For a stopped call's `finally` blocks and `on_error` hooks."""
_TRACEPARENT = r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}"


class Exchange:
    """Its attributes are filled in as the request passes each check."""

    caller = Caller()
    message: JsonRpcMessage | None = None
    request: Request | None = None
    traceparent: str | None = None
    task: str | None = None
    page = False
    asker: str | None = None
    """For a page: the tool, prompt or resource whose question it shows."""
    outcome = "ok"
    status: int | None = None
    reason: str | None = None
    """Why credentials were refused. Other messages may quote arguments, so they are not kept."""

    def __init__(self, id: str, seconds: float, seconds_left: float | None = None) -> None:
        """A call gets `seconds`, if that leaves it time to clean up within `seconds_left`."""
        self.id = id
        self.started = time.monotonic()
        left = seconds + _OVERTIME_SECONDS if seconds_left is None else seconds_left
        spare = _OVERTIME_SECONDS if seconds_left is None else min(_OVERTIME_SECONDS, left / 3)
        self.deadline = self.started + min(seconds, left - spare)
        self.cutoff = self.started + left

    def open(
        self, message: JsonRpcMessage, client: ClientProfile, caller: Caller, channel: Channel
    ) -> Request:
        self.message, self.caller = message, caller
        self.request = Request(
            message, client, caller, channel, self.id, self.deadline, self.cutoff
        )
        return self.request

    def record(self, identity_claims: Sequence[str] = ()) -> Json:
        """No token, secret or argument value is among these, unless the function adds it."""
        message, request = self.message, self.request
        entry = request.entry if request else None
        traceparent = (message and message.meta.get("traceparent")) or self.traceparent
        traced = traceparent and re.fullmatch(_TRACEPARENT, str(traceparent))
        task = self.task or (request and request.started_task)
        signed_in = identity_claims and self.caller.subject is not None
        return {
            "request_id": self.id,
            "caller": self.caller.subject,
            "identity": tenancy(self.caller.claims, identity_claims) if signed_in else None,
            "client": self.caller.client_id,
            "method": message.method[:100] if message else "page" if self.page else None,
            "revision": request.client.revision.name if request else None,
            # From the manifest and never from the request: it becomes a metric's dimension.
            "tool": entry.name if entry and entry.kind == "tools" else None,
            "name": entry.name if entry else self.asker,
            # Enough of it to follow a task in the log, and too little to read one with.
            "task": task and task[:12],
            "worker": True if self.task else None,
            "outcome": (request and request.cause) or self.outcome,
            "invalid": request and request.invalid,
            "result_bytes": request and request.reply_bytes,
            "status": self.status,
            "reason": self.reason,
            "duration_ms": round((time.monotonic() - self.started) * 100_000) / 100,
            "traceparent": traceparent if traced else None,
            "fields": (request and request.fields) or None,
            "metrics": (request and request.metrics) or None,
        }
