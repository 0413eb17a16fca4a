"""Checks the options by which `openapi()` and `mount(url=)` reach a service and sign in to it."""

from typing import Any

from coldcall.compiler.problems import Unusable
from coldcall.core.codec import Json
from coldcall.core.manifest.settings import Settings
from coldcall.core.protocol.urls import is_secure
from coldcall.features.connections.api import Connection
from coldcall.features.upstream.credentials import is_exposed
from coldcall.features.upstream.options import ClientCredentials
from coldcall.features.upstream.service import claim_header
from coldcall.features.upstream.settings import Upstream

LOOSER = {"connection": Any, "oauth": ClientCredentials}
"""What `options.table` needs in place of the types that an author is shown."""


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
