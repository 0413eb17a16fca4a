"""Checks an OAuth access token, and reads its caller from the claims of any common provider."""

import time
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import partial
from types import MappingProxyType
from typing import Any

import jwt

from coldcall.core.auth import issuer
from coldcall.core.auth.prefetching import KeySource
from coldcall.core.auth.refusals import Unauthorized
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.codec import Json
from coldcall.core.environment import Environment
from coldcall.core.manifest.document import Manifest
from coldcall.core.protocol.request import Caller, claim

CLOCK_LEEWAY_SECONDS = 10
MAX_REMEMBERED = 256

_CLIENT_CLAIMS = ("client_id", "azp", "cid", "appid")
_MACHINE_GRANTS = {"client_credentials", "client-credentials"}
_OPENID_SCOPES = {"openid", "profile", "email", "address", "phone", "offline_access"}
_CHECKS: Any = {
    "require": ["exp", "iss"],
    "verify_aud": False,  # `_check_audience` does that, and knows of tokens that have none.
    "enforce_minimum_key_length": True,
}


class TokenVerifier:
    def __init__(self, environment: Environment, manifest: Manifest, source: KeySource) -> None:
        self._source = source
        self._environment = environment
        self._settings = manifest.settings
        named = {environment.base_scope, *manifest.scopes, *(manifest.settings.login_scopes or ())}
        self._own_scopes = named - _OPENID_SCOPES - {""}
        self._keys = Refreshing(self._fetch_keys)
        self._remembered: dict[str, tuple[float, Caller]] = {}

    def verify(self, token: str, deadline: float) -> Caller:
        """Raises `Unauthorized`, or `Unreachable` if there are no keys to check with."""
        if token in self._remembered:
            self._keys.get(deadline)  # If they are due, fetching them forgets every token.
        expires, caller = self._remembered.get(token, (0, None))
        if caller and time.time() < expires:
            return caller

        header, claims = self._decode(token, deadline)
        if not self._is_access_token(header, claims):
            raise Unauthorized("The token is not an access token. An ID token will not do.")
        caller = self._read_caller(claims)
        self._check_audience(claims, caller)

        if len(self._remembered) >= MAX_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]
        self._remembered[token] = float(claims["exp"]), caller
        return caller

    def _fetch_keys(self) -> list[issuer.SigningKey]:
        keys = issuer.read_keys(*self._source.get())
        self._remembered.clear()  # The key that signed one may have been withdrawn.
        return keys

    def _decode(self, token: str, deadline: float) -> tuple[Json, Json]:
        try:
            header = jwt.get_unverified_header(token)
            return header, self._signed_claims(token, header, deadline)
        except jwt.ExpiredSignatureError:
            reason = "has expired"
        except jwt.ImmatureSignatureError:
            reason = "is not valid yet"
        except jwt.InvalidIssuerError:
            reason = f"was not issued by exactly {self._environment.issuer}"
        except jwt.MissingRequiredClaimError as error:
            reason = f"has no {error.claim} claim"
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError):
            reason = "is not a well-formed JWT. Some providers issue one only for a named audience"
        raise Unauthorized(f"The token {reason}.")

    def _signed_claims(self, token: str, header: Json, deadline: float) -> Json:
        name, algorithm = header.get("kid"), header.get("alg")
        if algorithm not in issuer.ALGORITHMS:
            raise Unauthorized("The token is not signed with RSA, ECDSA or EdDSA.")
        decode = partial(
            jwt.decode,
            options=_CHECKS,
            issuer=[self._environment.issuer],
            leeway=CLOCK_LEEWAY_SECONDS,
        )
        for keys in self._keys.versions(deadline):
            named = [key for key in keys if name in (None, key.id)]
            fitting = [key for key in named if algorithm in key.algorithms]
            for key in fitting:
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    return decode(token, key.key, key.algorithms)
            if name is not None and fitting:
                raise Unauthorized("The token has a signature that does not verify.")
            if name is not None and named:
                raise Unauthorized("The token's algorithm is not one that its key is for.")
        raise Unauthorized("The token is not signed by a key that the issuer publishes.")

    def _is_access_token(self, header: Json, claims: Json) -> bool:
        declared = str(header.get("typ", "jwt")).lower().removeprefix("application/")
        # Cognito says it in token_use, Keycloak in typ, and RFC 9068 in the header.
        stated = {str(claims[name]).lower() for name in ("token_use", "typ") if name in claims}
        if declared not in ("jwt", "at+jwt") or stated - {"access", "bearer"}:
            return False
        if stated or declared == "at+jwt":
            return True
        if is_entra(claims) and claims.keys().isdisjoint({"scp", *_CLIENT_CLAIMS}):
            return False  # Its ID tokens can have roles, and the audience of its access tokens.
        if not claims.keys().isdisjoint({"nonce", "at_hash", "c_hash"}):
            return False
        grants = {"scope", "scp", "roles", *self._settings.scope_claims}
        granted = any(value.strip() for name in grants for value in values_of(claims, name))
        return granted or not self._is_addressed_to_client(claims)

    def _is_addressed_to_client(self, claims: Json) -> bool:
        """As an ID token is. A resource is named by a URI (RFC 8707), and a client seldom is."""
        ours = set(self._environment.audiences).intersection(values_of(claims, "aud"))
        if not ours or self._environment.url in ours:
            return False
        return all(":" not in audience or audience == _client(claims) for audience in ours)

    def _read_caller(self, claims: Json) -> Caller:
        client = _client(claims)
        subject = claims.get("sub") or client
        if not subject:
            raise Unauthorized("The token names neither a subject nor a client.")
        groups = {
            group for name in self._settings.group_claims for group in values_of(claims, name)
        }
        if self._is_from_listed_client(claims) and _is_a_machines(claims):
            groups |= self._environment.machine_groups
        if is_entra(claims) and not (claims.get("scp") or claims.get("roles")):
            # Entra gives any application in the tenant such a token, for any audience.
            raise Unauthorized("The token grants no scope and no role.")
        scopes = self._read_scopes(claims)
        return Caller(subject, client, scopes, frozenset(groups), MappingProxyType(claims))

    def _read_scopes(self, claims: Json) -> frozenset[str]:
        prefix = self._environment.scope_prefix
        return frozenset(
            scope.removeprefix(prefix)
            for name in self._settings.scope_claims
            for value in values_of(claims, name)
            for scope in value.split()
            # Entra wants the prefix when a scope is asked for, and leaves it out of its tokens.
            if scope.startswith(prefix) or (name == "scp" and is_entra(claims))
        )

    def _check_audience(self, claims: Json, caller: Caller) -> None:
        audiences = self._environment.audiences
        if self._is_from_listed_client(claims):
            self._check_machine_scopes(caller.scopes)
        elif set(audiences).isdisjoint(values_of(claims, "aud") or self._implied_audience(caller)):
            raise Unauthorized(f"The token's audience is not {' or '.join(audiences)}.")

    def _is_from_listed_client(self, claims: Json) -> bool:
        return "aud" not in claims and _client(claims) in self._environment.machine_clients

    def _implied_audience(self, caller: Caller) -> list[str]:
        """Cognito gives a person's token an audience only if their client sent `resource`.

        It spells each scope as its resource, a slash, and a name that has no slash. A machine's
        token, whose subject is its client, implies nothing: that client must be listed.
        """
        url, claims = self._environment.url, caller.claims
        if "aud" in claims or claims.get("token_use") != "access":
            return []
        if caller.subject == caller.client_id or self._environment.scope_prefix != f"{url}/":
            return []
        return [url] if any("/" not in scope for scope in caller.scopes) else []

    def _check_machine_scopes(self, scopes: Set[str]) -> None:
        """Cognito cannot bind a machine's token to a resource. Its scopes show which it is for."""
        if self._environment.scope_prefix == f"{self._environment.url}/":
            for_us = any("/" not in scope or scope in self._own_scopes for scope in scopes)
        elif self._environment.scope_prefix:
            for_us = bool(scopes)  # Those without the prefix are gone already.
        else:
            for_us = not self._own_scopes.isdisjoint(scopes)
        if not for_us:
            cure = "" if self._own_scopes else " It names none, so its owner must set BaseScope."
            raise Unauthorized(
                f"The token has no audience, and none of this server's scopes.{cure}"
            )


def _client(claims: Json) -> str | None:
    return next((claims[n] for n in _CLIENT_CLAIMS if isinstance(claims.get(n), str)), None)


def _is_a_machines(claims: Json) -> bool:
    """A person may come through a machine's client too, so the token must show that none did."""
    client = _client(claims) or ""
    if "username" in claims:  # Cognito has it in every person's token.
        return False
    # RFC 9068, section 2.2, makes the client the subject. Some issuers state the grant.
    grants = {grant for name in ("gty", "grant_type") for grant in values_of(claims, name)}
    if claims.get("sub", client) == client or grants & _MACHINE_GRANTS:
        return True
    # Keycloak gives a client an account, and notes the client only in that account's sessions.
    named = claims.get("preferred_username") == f"service-account-{client.lower()}"
    return "clientHost" in claims or (named and ("client_id" in claims or "clientId" in claims))


def is_entra(claims: Json) -> bool:
    """Others have a `tid` too. Entra's is a segment of its issuer's path."""
    return bool(claims.get("tid")) and claims["tid"] in claims["iss"].split("/")[3:]


def values_of(claims: Json, name: str) -> Sequence[str]:
    value = claim(claims, name)
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
