"""The options by which `openapi()` and `mount(url=)` reach a service and sign in to it."""

from typing import Annotated, Any, NotRequired, TypedDict

import msgspec

from coldcall.api.connection import Connection
from coldcall.codec import Json
from coldcall.compiler.problems import Unusable
from coldcall.executors.upstream.credentials import is_exposed
from coldcall.executors.upstream.wire import claim_header
from coldcall.manifest.settings import Settings
from coldcall.manifest.targets import Upstream
from coldcall.protocol.urls import is_secure

_HeaderName = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]+\Z")]


class _ApiKey(TypedDict):
    header: NotRequired[_HeaderName]
    query: NotRequired[Annotated[str, msgspec.Meta(min_length=1)]]
    secret: str


class _OAuth(TypedDict):
    token_url: str
    client_id: str
    secret: str
    scope: NotRequired[str]
    audience: NotRequired[str]
    resource: NotRequired[str]


OPTIONS: dict[str, Any] = {
    "headers": dict[_HeaderName, Annotated[str, msgspec.Meta(pattern=r"^[ -~]*\Z")]],
    "subject_header": _HeaderName,
    "bearer_secret": str,
    "api_key": _ApiKey,
    "oauth": _OAuth,
    "sigv4": str,
    "connection": Any,
    "allow_http": bool,
    "timeout_seconds": Annotated[float, msgspec.Meta(gt=0)],
    "max_reply_bytes": Annotated[int, msgspec.Meta(gt=0)],
}


def check(given: Json, settings: Settings) -> None:
    claims = set(settings.identity_claims)
    if "subject_header" in given and len({claim_header("", c) for c in claims}) < len(claims):
        raise Unusable("subject_header would send two of identity_claims in one header. Drop one.")
    if len(given.keys() & {"bearer_secret", "oauth", "sigv4", "connection"}) > 1:
        raise Unusable(
            "connection, bearer_secret, oauth and sigv4 each set Authorization. Keep one."
        )
    if "api_key" in given and not given["api_key"].keys() & {"header", "query"}:
        raise Unusable('api_key must say where it goes. Give it a "header" or a "query" name.')
    if "connection" in given and not isinstance(given["connection"], Connection):
        raise Unusable("connection must be what connection(...) returned.")
    if "oauth" in given and not is_secure(given["oauth"]["token_url"]):
        raise Unusable("oauth's token_url must be an https URL.")
    if url := given.get("url") or given.get("base_url"):
        check_url(url, given)


def check_url(url: str, given: Json) -> None:
    if url.startswith("http://") and is_exposed(url, Upstream.of(given)):
        raise Unusable(
            "its credential would be sent in the clear, to an http:// URL. Use https://, or give "
            "allow_http=True if you trust the network on the way."
        )
