"""Makes one operation's request, and makes it again if that is safe."""

import os
import time

import urllib3

from coldcall.core.api.context import Context
from coldcall.core.codec import Json
from coldcall.core.content.blocks import ToolResult
from coldcall.core.protocol.errors import ToolError
from coldcall.features.openapi import bodies, replies, wire
from coldcall.features.openapi.target import Route
from coldcall.features.upstream.credentials import Incoming, NoCredentials, Outgoing
from coldcall.features.upstream.service import Service

_SAFE_VERBS = ("GET", "HEAD", "OPTIONS")
_PASSING = (401, 502, 503, 504)
_RETRY_PAUSE_SECONDS = 0.1
_NO_ANSWER = (urllib3.exceptions.HTTPError, TimeoutError)


class Api(Service):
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
        upstream = self.upstream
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
            reply = self.send(proof.added_to(request), ctx)
        except _NO_ANSWER as error:
            ctx.logger.error("The upstream API did not answer", cause=type(error).__name__)
            return None
        if reply.status == 401:
            self.credentials.were_refused(proof, ctx)
        return replies.without_credentials(reply, proof)
