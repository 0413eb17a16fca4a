"""The connections to one service, and what every request to it carries."""

import re
import string
from urllib.parse import quote

import urllib3

from coldcall.core import codec
from coldcall.core.api.context import Context, Inside
from coldcall.core.clock.ageing import NEVER, Moment
from coldcall.core.clock.timeouts import within
from coldcall.core.protocol.errors import ToolError
from coldcall.core.protocol.request import tenancy
from coldcall.features.upstream.credentials import Credentials, Incoming, Outgoing
from coldcall.features.upstream.settings import Upstream

_CONNECT_SECONDS = 5
_IDLE_SECONDS = 4


class Service:
    def __init__(self, upstream: Upstream) -> None:
        self.upstream = upstream
        self._pool = urllib3.PoolManager(retries=False)
        self._used = NEVER
        self.credentials = Credentials(upstream, self.send)

    def headers(self, ctx: Context, own: dict[str, str] | None = None) -> dict[str, str]:
        """Those of every request, apart from its credentials. Fixed ones replace its `own`."""
        upstream = self.upstream
        fixed = {name.title(): value for name, value in upstream.headers.items()}
        headers = {"User-Agent": "coldcall"} | (own or {}) | fixed
        if upstream.subject_header and ctx.caller.subject:
            headers |= _caller_headers(upstream.subject_header, ctx)
        return headers

    def seconds(self, ctx: Context) -> float:
        return max(0.01, min(self.upstream.timeout_seconds, ctx.seconds_left * 0.9))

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

    def send(self, request: Outgoing, ctx: Context) -> Incoming:
        seconds = self.seconds(ctx)
        return within(seconds, lambda: self._exchange(request, seconds))

    def _exchange(self, request: Outgoing, seconds: float) -> Incoming:
        limit, response = self.upstream.max_reply_bytes, self.open(request, seconds)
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
    tenant = tenancy(ctx.caller.claims, Inside(ctx).services.settings.identity_claims)
    values = {name: ctx.caller.subject} | {claim_header(name, c): tenant[c] for c in tenant}
    safe = string.punctuation.replace("%", "")
    return {
        header: "" if value is None else quote(codec.as_text(value), safe=safe)
        for header, value in values.items()
    }


def claim_header(subject_header: str, claim: str) -> str:
    """It has no _, since many servers drop such a header."""
    return f"{subject_header}-{re.sub('[^A-Za-z0-9]+', '-', claim)}".title()
