"""`private_key_jwt` (RFC 7523): a client shows who it is with a JWT that serves once."""

import time
from contextlib import suppress
from typing import NamedTuple

import jwt
from authlib.oauth2.rfc6749 import InvalidClientError

from coldcall.core.auth import issuer
from coldcall.core.codec import Json
from coldcall.core.storage.table import Store
from coldcall.features.login.client import OAuthApplication, hashed
from coldcall.features.login.gate import ASSERTION_ALGORITHMS
from coldcall.features.login.registry import Registry

TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"

_LONGEST_SECONDS = 3600
_LEEWAY_SECONDS = 30
_FAULTS = jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError


class Assertion(NamedTuple):
    client: OAuthApplication
    id: str
    expires: int

    def spend(self, store: Store) -> None:
        """Only once it has come with a good code or token, so that no stranger causes a write."""
        key = f"assertion#{hashed(f'{self.client.id} {self.id}')}/spent"
        if not store.write(key, b"-", self.expires + _LEEWAY_SECONDS + 1, 0):
            raise InvalidClientError("The client assertion has been used before.")


def check(token: str, client_id: str | None, registry: Registry, origin: str) -> Assertion:
    try:
        named = jwt.decode(token, options={"verify_signature": False}).get("sub")
    except _FAULTS:
        raise InvalidClientError("The client assertion is not a JWT.") from None
    client = isinstance(named, str) and client_id in (None, named) and registry.find(named)
    if not (client and client.keys):
        raise InvalidClientError("The client assertion's subject is no client with keys.")
    audiences = [origin + path for path in ("", "/", "/oauth/token", "/oauth/revoke")]
    for afresh in False, True:
        if claims := _verified(token, registry.key_set(client, afresh), str(named), audiences):
            if float(claims["exp"]) > time.time() + _LONGEST_SECONDS + _LEEWAY_SECONDS:
                raise InvalidClientError("A client assertion may last for an hour at most.")
            return Assertion(client, claims["jti"], int(float(claims["exp"])))
    raise InvalidClientError("The client assertion is not signed by one of the client's keys.")


def _verified(token: str, key_set: object, client_id: str, audiences: list[str]) -> Json | None:
    try:
        for key in issuer.read_keys("", key_set if isinstance(key_set, dict) else {}):
            with suppress(
                jwt.InvalidSignatureError, jwt.InvalidAlgorithmError, jwt.InvalidKeyError
            ):
                return jwt.decode(
                    token,
                    key.key,
                    [name for name in key.algorithms if name in ASSERTION_ALGORITHMS],
                    {"require": ["exp", "jti"], "enforce_minimum_key_length": True},
                    audience=audiences,
                    issuer=[client_id],
                    leeway=_LEEWAY_SECONDS,
                )
    except issuer.IssuerError:
        return None
    except _FAULTS:
        raise InvalidClientError(
            "The client assertion needs the client as iss, this server as aud, a jti, and an exp "
            "that has not passed."
        ) from None
    return None
