"""How the function proves itself to an upstream API. The caller's token is never part of it."""

import base64
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote, quote_plus, urlencode

import urllib3

from coldcall.core import codec
from coldcall.core.api.context import Context
from coldcall.core.aws import signing
from coldcall.core.clock.ageing import NEVER, Moment
from coldcall.core.protocol.urls import is_secure
from coldcall.features.upstream.masking import is_credential, masked
from coldcall.features.upstream.settings import Upstream

FORM = "application/x-www-form-urlencoded"

_EARLY_SECONDS = 30


class Outgoing(NamedTuple):
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None


class Incoming(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class NoCredentials(Exception):
    """Its text is for the log."""


class Proof(NamedTuple):
    """The credentials that one request carries."""

    headers: dict[str, str]
    query: dict[str, str]
    secrets: Sequence[tuple[str, str]] = ()
    """All that no reply may repeat, those in the fixed headers too."""

    def added_to(self, request: Outgoing) -> Outgoing:
        url = request.url
        if self.query:
            url = url.partition("#")[0]
            url += ("&" if "?" in url else "?") + urlencode(self.query, quote_via=quote)
        return request._replace(url=url, headers=request.headers | self.headers)

    def hidden_in(self, data: bytes) -> bytes:
        return masked(data, self.secrets)


def is_exposed(url: str, upstream: Upstream) -> bool:
    """Whether a credential would cross a network in the clear, without its author's leave."""
    if upstream.allow_http or is_secure(url):
        return False
    named = (upstream.bearer_secret, upstream.api_key, upstream.oauth, upstream.sigv4)
    return any((*named, upstream.connection, *_secrets_in(upstream.headers)))


def _secrets_in(headers: Mapping[str, str], key: str = "") -> Iterator[tuple[str, str]]:
    """Those under `key`, or under a name such as credentials have, with what leads to each."""
    for name, value in headers.items():
        if name.lower() == "cookie":
            yield from re.findall(r'([^\s;=]+)="?([^;"]*)', value)
        elif name == key or is_credential(name):
            yield name, value
            scheme, _, token = value.rpartition(" ")
            yield scheme or name, token
            if scheme.lower() == "basic":
                with suppress(ValueError):
                    user, _, password = base64.b64decode(token).decode().partition(":")
                    yield user, password or user  # Some services take a key as the user's name.


class Credentials:
    def __init__(self, upstream: Upstream, send: Callable[[Outgoing, Context], Incoming]) -> None:
        self._upstream = upstream
        self._send = send
        self._token, self._granted, self._lifetime = "", NEVER, 0.0
        self._stale = False
        if "query" in (upstream.api_key or ()):
            for name in "urllib3.connectionpool", "urllib3.connection":
                logging.getLogger(name).addFilter(_without_query)

    def proof(self, request: Outgoing, ctx: Context, earlier: Proof | None = None) -> Proof:
        """A user's token is taken from an `earlier` proof, where it is too late to ask for one."""
        if is_exposed(request.url, self._upstream):
            raise NoCredentials("its URL is not https, and allow_http is not set")
        upstream, fresh, self._stale = self._upstream, self._stale, False
        headers: dict[str, str] = {}
        query: dict[str, str] = {}
        if key := upstream.api_key:
            secret = ctx.secret(key["secret"], fresh=fresh)
            if "header" in key:
                headers[key["header"]] = _header_safe(secret)
            if "query" in key:
                query[key["query"]] = secret.strip()
        if name := upstream.bearer_secret:
            headers["Authorization"] = f"Bearer {_header_safe(ctx.secret(name, fresh=fresh))}"
        if client := upstream.oauth:
            if fresh or self._granted.age >= self._lifetime:
                self._fetch_token(client, ctx, fresh)
            headers["Authorization"] = f"Bearer {self._token}"
        if upstream.connection and earlier:
            headers["Authorization"] = earlier.headers["Authorization"]
        elif account := upstream.connection:
            headers["Authorization"] = f"Bearer {_header_safe(account.token(ctx))}"
        if service := upstream.sigv4:
            method, url, signed, body = Proof(headers, query).added_to(request)
            headers |= signing.sigv4(service, method, url, signed, body)
        secrets = _secrets_in({**upstream.headers, **headers}, (key or {}).get("header", ""))
        return Proof(headers, query, [*query.items(), *secrets])

    def were_refused(self, proof: Proof, ctx: Context) -> None:
        """They may have been rotated, so the next request reads them again."""
        self._stale = True
        if account := self._upstream.connection:
            account.distrust(ctx, proof.headers["Authorization"].removeprefix("Bearer "))

    def _fetch_token(self, client: Mapping[str, str], ctx: Context, fresh: bool) -> None:
        secret = ctx.secret(client["secret"], fresh=fresh).strip()
        self._granted, asked = NEVER, Moment.now()
        reply = self._send(token_request(client, secret), ctx)
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            granted = codec.loads(reply.body)
            self._token = _header_safe(granted["access_token"])
            self._lifetime = float(granted.get("expires_in", 300)) - _EARLY_SECONDS
            self._granted = asked
            return
        self._stale = True
        raise NoCredentials(f"the token endpoint answered {reply.status} with no access token")


def token_request(client: Mapping[str, str], secret: str) -> Outgoing:
    # RFC 6749, section 2.3.1: every server must take Basic, with both parts form-encoded.
    basic = f"{quote_plus(client['client_id'])}:{quote_plus(secret)}"
    headers = urllib3.make_headers(basic_auth=basic) | {"Content-Type": FORM}
    form = {name: client[name] for name in ("scope", "audience", "resource") if name in client}
    body = urlencode({"grant_type": "client_credentials"} | form).encode()
    return Outgoing("POST", client["token_url"], headers, body)


def _header_safe(secret: str) -> str:
    """The HTTP library would refuse it too, but with the secret in its message."""
    secret = secret.strip()
    if not (secret.isascii() and secret.isprintable()):
        raise NoCredentials("the credential holds a character that a header cannot")
    return secret


def _without_query(record: logging.LogRecord) -> bool:
    """urllib3 logs the URL of each request."""
    record.msg, record.args = re.sub(r"\?\S+", "?[hidden]", record.getMessage()), ()
    return True
