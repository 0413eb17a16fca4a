"""An OAuth client, however it became known, and how its metadata (RFC 7591) is read."""

import hashlib
import hmac
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from authlib.oauth2.rfc6749 import ClientMixin, OAuth2Error

from coldcall.core.codec import Json
from coldcall.features.login import hosts
from coldcall.features.login.gate import AUTH_METHODS

WITH_SECRET = ("client_secret_basic", "client_secret_post")

_MOST_CALLBACKS = 16


@dataclass(frozen=True)
class OAuthApplication(ClientMixin):
    id: str
    """What tokens and grants call it. A registered client's own id is too long for that."""
    name: str
    callbacks: Sequence[str] = ()
    methods: Sequence[str] = ("none",)
    keys: Json | str | None = None
    """A key set, or its URL."""
    knows: Callable[[str], bool] = lambda secret: False
    groups: Sequence[str] | None = None
    """Those of the tokens that it gets for itself. None if it gets none."""
    scopes: set[str] | None = None
    """All that those tokens may have. None if there is no limit."""

    def get_client_id(self) -> str:
        return self.id

    def get_default_redirect_uri(self) -> str | None:
        return self.callbacks[0] if len(self.callbacks) == 1 else None

    def get_allowed_scope(self, scope: str | None) -> str:
        return scope or ""

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return any(hosts.is_same_callback(each, redirect_uri) for each in self.callbacks)

    def check_client_secret(self, client_secret: str) -> bool:
        return self.knows(client_secret)

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method in self.methods

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type != "client_credentials" or self.groups is not None


def hashed(secret: str) -> str:
    """Every secret here is random and long, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def matches(known_hash: str, secret: str) -> bool:
    return hmac.compare_digest(known_hash, hashed(secret))


def read_metadata(document: object, listed: Sequence[str], usual_method: str) -> Json:
    """The part that counts. Callbacks outside the `listed` hosts are left out."""
    if not isinstance(document, dict):
        raise unusable("The client's metadata must be a JSON object.")
    offered = document.get("redirect_uris")
    if not (isinstance(offered, list) and 0 < len(offered) <= _MOST_CALLBACKS):
        raise unusable(
            f"redirect_uris must list 1 to {_MOST_CALLBACKS} URLs.", "invalid_redirect_uri"
        )
    if not (callbacks := [each for each in offered if hosts.is_listed(each, listed)]):
        raise unusable(_why_not(offered[0]), "invalid_redirect_uri")
    for member, needed in ("grant_types", "authorization_code"), ("response_types", "code"):
        if not (isinstance(given := document.get(member) or [needed], list) and needed in given):
            raise unusable(f"{member} must include {needed}.")
    method = document.get("token_endpoint_auth_method") or usual_method
    if method not in AUTH_METHODS:
        raise unusable(f"token_endpoint_auth_method must be one of {', '.join(AUTH_METHODS)}.")
    name = document.get("client_name")
    kept = {
        "client_name": " ".join(name.split())[:80] if isinstance(name, str) else "",
        "redirect_uris": callbacks,
        "token_endpoint_auth_method": method,
    }
    return kept | (_keys(document, listed) if method == "private_key_jwt" else {})


def unusable(reason: str, code: str = "invalid_client_metadata") -> OAuth2Error:
    return OAuth2Error(reason, error=code)


def _why_not(callback: object) -> str:
    if not hosts.is_usable(callback):
        return (
            "A redirect URI must be https, on loopback or an application's own, with no fragment."
        )
    place = hosts.place_of(str(callback))
    return f"This server's owner has not listed the callback at {place} in client_hosts."


def _keys(document: Json, listed: Sequence[str]) -> Json:
    match document.get("jwks"), document.get("jwks_uri"):
        case {"keys": list()} as given, None:
            return {"jwks": given}
        case None, str(url) if hosts.is_listed(url, [entry.partition("/")[0] for entry in listed]):
            return {"jwks_uri": url}
    raise unusable("private_key_jwt needs either jwks, or a jwks_uri on a host in client_hosts.")
