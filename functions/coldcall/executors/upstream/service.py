"""Calls one upstream API."""

import os
import string
import time
from urllib.parse import quote

import urllib3

from coldcall.api.content import ToolResult
from coldcall.api.context import Context
from coldcall.clock.ageing import NEVER, Moment
from coldcall.clock.timeouts import within
from coldcall.codec import Json
from coldcall.executors.upstream import bodies, replies, wire
from coldcall.executors.upstream.credentials import Credentials, Incoming, NoCredentials, Outgoing
from coldcall.manifest.targets import Route, Upstream
from coldcall.protocol.errors import ToolError
from coldcall.protocol.request import tenancy

_SAFE_VERBS = ("GET", "HEAD", "OPTIONS")
_PASSING = (401, 502, 503, 504)
_RETRY_PAUSE_SECONDS = 0.1
_CONNECT_SECONDS = 5
_IDLE_SECONDS = 4
_NO_ANSWER = (urllib3.exceptions.HTTPError, TimeoutError)


class Service:
    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._pool = urllib3.PoolManager(retries=False)
        self._used = NEVER
        self.credentials = Credentials(upstream, self._send)

    def call(self, route: Route, arguments: Json, ctx: Context, schema: Json | None) -> ToolResult:
        request = self._request(route, arguments, ctx)
        safe = request.method in _SAFE_VERBS
        reply = self._attempt(request, ctx)
        if safe and (reply is None or reply.status in _PASSING):
            time.sleep(_RETRY_PAUSE_SECONDS)
            reply = self._attempt(request, ctx)

        if reply and 200 <= reply.status < 300:
            return replies.success(reply, route, schema)
        if reply and 400 <= reply.status < 500:
            return replies.refusal(reply, route.outputs)
        if reply is None:
            what = "could not be reached, or did not answer in time"
        else:
            ctx.logger.error("The upstream API failed", status=reply.status)
            what = f"answered HTTP {reply.status}"
            what += ", a redirect, which is never followed" if reply.status < 400 else ""
        outcome = "" if safe else " The outcome is unknown: check before trying again."
        raise ToolError(f"The service {what}.{outcome} Request id: {ctx.request_id}")

    def _request(self, route: Route, arguments: Json, ctx: Context) -> Outgoing:
        upstream = self._upstream
        variable = upstream.base_url_env
        base_url = os.environ.get(variable or "") or upstream.base_url or route.server
        if not base_url:
            raise ToolError(f"The server is not set up for this tool: {variable} has no value.")
        body, media_type = bodies.encode(route, arguments) or (None, "")
        headers = {"Accept": route.accept} | ({"Content-Type": media_type} if media_type else {})
        own = {name.title(): value for name, value in wire.headers(route, arguments).items()}
        headers |= self.headers(ctx, own)
        if media_type.startswith("multipart/"):  # A fixed header cannot know the boundary.
            headers["Content-Type"] = media_type
        url = base_url.rstrip("/") + wire.target(route, arguments)
        return Outgoing(route.method, url, headers, body)

    def _attempt(self, request: Outgoing, ctx: Context) -> Incoming | None:
        """None if there was no answer."""
        try:
            proof = self.credentials.proof(request, ctx)
        except (NoCredentials, *_NO_ANSWER):
            ctx.logger.exception("No credentials for the upstream API")
            raise ToolError(
                f"The server could not sign in to the service, so nothing was done. "
                f"Request id: {ctx.request_id}"
            ) from None
        try:
            reply = self._send(proof.added_to(request), ctx)
        except _NO_ANSWER as error:
            ctx.logger.error("The upstream API did not answer", cause=type(error).__name__)
            return None
        if reply.status == 401:
            self.credentials.were_refused(proof, ctx)
        return replies.without_credentials(reply, proof)

    def headers(self, ctx: Context, own: dict[str, str] | None = None) -> dict[str, str]:
        """Those of every request, apart from its credentials. Fixed ones replace its `own`."""
        upstream = self._upstream
        fixed = {name.title(): value for name, value in upstream.headers.items()}
        headers = {"User-Agent": "coldcall"} | (own or {}) | fixed
        if upstream.subject_header and ctx.caller.subject:
            headers |= _caller_headers(upstream.subject_header, ctx)
        return headers

    def seconds(self, ctx: Context) -> float:
        return max(0.01, min(self._upstream.timeout_seconds, ctx.seconds_left * 0.9))

    def open(self, request: Outgoing, seconds: float) -> urllib3.BaseHTTPResponse:
        """The response, before its body is read."""
        if self._used.age > _IDLE_SECONDS:  # Lambda drops idle connections, and tells nobody.
            self._pool.clear()
        self._used = Moment.now()
        return self._pool.request(
            request.method,
            request.url,
            body=request.body,
            headers=request.headers,
            redirect=False,
            preload_content=False,
            timeout=urllib3.Timeout(total=seconds, connect=_CONNECT_SECONDS),
        )

    def _send(self, request: Outgoing, ctx: Context) -> Incoming:
        seconds = self.seconds(ctx)
        return within(seconds, lambda: self._exchange(request, seconds))

    def _exchange(self, request: Outgoing, seconds: float) -> Incoming:
        limit, response = self._upstream.max_reply_bytes, self.open(request, seconds)
        try:
            body = response.read(limit + 1)
        finally:
            if not response.closed:  # Its connection has more to say, and cannot be used again.
                response.close()
            response.release_conn()
        if len(body) > limit and response.status < 300:
            raise ToolError(
                f"The service did answer, but with over {limit} bytes. Ask for less at a time."
            )
        return Incoming(response.status, response.headers, body)


def _caller_headers(name: str, ctx: Context) -> dict[str, str]:
    """The subject, and each claim that it takes to tell users of that subject apart."""
    tenant = tenancy(ctx.caller.claims, ctx._place.settings.identity_claims)
    values = {name: ctx.caller.subject} | {wire.claim_header(name, c): tenant[c] for c in tenant}
    safe = string.punctuation.replace("%", "")
    return {
        header: "" if value is None else quote(wire.text(value), safe=safe)
        for header, value in values.items()
    }
