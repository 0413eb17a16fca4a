"""An OAuth resource server: the challenges and documents that lead a client to its sign-in."""

from functools import cached_property
from typing import TYPE_CHECKING

from coldcall.core.auth.gate import BearerGate, unavailable
from coldcall.core.auth.refusals import AuthRefusal
from coldcall.core.clock.importing import loading_a_library
from coldcall.core.clock.refreshing import Refreshing, Unreachable
from coldcall.core.codec import Json
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.protocol.request import Caller
from coldcall.core.protocol.urls import metadata_urls, origin_of

if TYPE_CHECKING:
    from coldcall.core.auth.prefetching import KeySource
    from coldcall.core.auth.tokens import TokenVerifier

_SERVER_METADATA = "/.well-known/oauth-authorization-server"


class OAuthGate(BearerGate):
    has_issuer = True

    def __init__(self, environment: Environment, manifest: Manifest) -> None:
        super().__init__(manifest.settings.allow_anonymous)
        self._environment = environment
        self._manifest = manifest
        self._origin = origin_of(environment.url)
        self._metadata_urls = metadata_urls(environment.url)
        self._facade = Refreshing(self._fetch_facade)

    def document(self, path: str, deadline: float) -> Json | None:
        environment = self._environment
        # Both paths, for a client that never saw the challenge because a gateway renamed it.
        if self._origin + path in self._metadata_urls:
            scopes = self._full_names([environment.base_scope, *self._manifest.scopes])
            # A client whose challenge names no scope asks for every one that is listed here.
            scopes = scopes if self._login_scopes else []
            issuer = self._origin if environment.advertise_s256 else environment.issuer
            return {
                "resource": environment.url,
                "resource_name": self._manifest.settings.name,
                "authorization_servers": [issuer],
                "bearer_methods_supported": ["header"],
            } | ({"scopes_supported": scopes} if scopes else {})
        if path == _SERVER_METADATA and environment.advertise_s256:
            try:
                return self._facade.get(deadline)
            except Unreachable as error:
                raise unavailable(error) from None
        return None

    def _directions(self, refusal: AuthRefusal) -> dict[str, str]:
        scopes = self._full_names(sorted(refusal.scopes)) or self._login_scopes
        return {"resource_metadata": self._metadata_urls[0], "scope": " ".join(scopes)}

    @cached_property
    def _login_scopes(self) -> list[str]:
        chosen = self._manifest.settings.login_scopes
        chosen = self._manifest.scopes if chosen is None else chosen
        return self._full_names([self._environment.base_scope, *chosen])

    @property
    def least_scopes(self) -> list[str]:
        """For a client that calls no tool, and needs only a token that is admitted."""
        return self._full_names([self._environment.base_scope]) or self._login_scopes

    def _full_names(self, scopes: list[str]) -> list[str]:
        return [self._environment.scope_prefix + name for name in dict.fromkeys(scopes) if name]

    def prepare(self) -> None:
        _ = self._verifier
        self._key_source.wait()

    def _verify(self, token: str, deadline: float) -> Caller:
        return self._verifier.verify(token, deadline)

    @cached_property
    def _verifier(self) -> "TokenVerifier":
        with loading_a_library():
            source = self._key_source
            from coldcall.core.auth.tokens import (
                TokenVerifier,  # PyJWT is paid for by the first token.
            )

        return TokenVerifier(self._environment, self._manifest, source)

    @cached_property
    def _key_source(self) -> "KeySource":
        from coldcall.core.auth.prefetching import KeySource

        return KeySource(self._environment.issuer, self._environment.jwks_url)

    def _fetch_facade(self) -> Json:
        """The issuer's document under this server's name, with what the issuer fails to list."""
        from coldcall.core.auth.issuer import discover

        real = discover(self._environment.issuer)
        # A client that checked the `iss` of a redirect would find the real issuer there.
        real.pop("authorization_response_iss_parameter_supported", None)
        methods = {"none", *real.get("token_endpoint_auth_methods_supported", ())}
        return real | {
            "issuer": self._origin,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": sorted(methods),
        }
