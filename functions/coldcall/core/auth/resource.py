"""The endpoint as a protected resource (RFC 9728), whoever issues its tokens."""

from functools import cached_property

from coldcall.core.auth.gate import BearerGate
from coldcall.core.auth.refusals import AuthRefusal
from coldcall.core.codec import Json
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.manifest.entries import Access
from coldcall.core.protocol.request import Caller
from coldcall.core.protocol.urls import metadata_urls

SERVER_METADATA = "/.well-known/oauth-authorization-server"


class ResourceGate(BearerGate):
    has_issuer = offers_sign_in = True
    issuer: str
    """The `iss` of its tokens."""
    _scope_prefix = _base_scope = ""

    def __init__(self, environment: Environment, manifest: Manifest) -> None:
        super().__init__(manifest.settings.allow_anonymous)
        self._environment = environment
        self._manifest = manifest
        self._metadata_urls = metadata_urls(environment.url)

    def vouch(self, token: str, deadline: float) -> Caller | None:
        """An API key waits for no key set, and does not fail with it."""
        return super().vouch(token, deadline) if self._is_ours(token) else None

    def document(self, path: str, deadline: float) -> Json | None:
        # Both paths, for a client that never saw the challenge because a gateway renamed it.
        if self._environment.origin + path not in self._metadata_urls:
            return None
        # A client whose challenge names no scope asks for every one that is listed here.
        scopes = self.login_scopes and self._full_names(self._manifest.scopes)
        return {
            "resource": self._environment.url,
            "resource_name": self._manifest.settings.name,
            "authorization_servers": [self._authorization_server],
            "bearer_methods_supported": ["header"],
        } | ({"scopes_supported": scopes} if scopes else {})

    def security_schemes(self, access: Access) -> list[Json]:
        if not self._allow_anonymous:
            return []
        signed_in = {"type": "oauth2", "scopes": self._full_names(sorted(access.scopes))}
        return [{"type": "noauth"}, signed_in] if access.anonymous else [signed_in]

    @cached_property
    def login_scopes(self) -> list[str]:
        chosen = self._manifest.settings.login_scopes
        return self._full_names(self._manifest.scopes if chosen is None else list(chosen))

    @property
    def _authorization_server(self) -> str:
        return self.issuer

    def _directions(self, refusal: AuthRefusal) -> dict[str, str]:
        scopes = self._full_names(sorted(refusal.scopes)) if refusal.scopes else self.login_scopes
        return {"resource_metadata": self._metadata_urls[0], "scope": " ".join(scopes)}

    def _full_names(self, scopes: list[str]) -> list[str]:
        names = dict.fromkeys([self._base_scope, *scopes])
        return [self._scope_prefix + name for name in names if name]

    def _is_ours(self, token: str) -> bool:
        if token.count(".") != 2:
            return False
        import jwt  # Paid for by the first token that may be one.

        try:
            return jwt.decode(token, options={"verify_signature": False}).get("iss") == self.issuer
        except (jwt.PyJWTError, ValueError, RecursionError):
            return False
