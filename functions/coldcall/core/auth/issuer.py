"""What an authorization server publishes: its metadata and its keys."""

from contextlib import suppress
from typing import NamedTuple

import jwt

from coldcall.core.auth.fetching import Fetcher
from coldcall.core.auth.fetching import IssuerError as IssuerError
from coldcall.core.codec import Json

# Only asymmetric ones: with any other, whoever can check a token can also make one.
_ALGORITHMS = {
    "RSA": ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512"),
    "EC": ("ES256", "ES384", "ES512"),
    "OKP": ("EdDSA",),
}
ALGORITHMS = tuple(name for names in _ALGORITHMS.values() for name in names)


class SigningKey(NamedTuple):
    id: object
    algorithms: tuple[str, ...]
    key: jwt.algorithms.AllowedPublicKeys


def fetch(url: str) -> Json:
    with Fetcher() as fetcher:
        return fetcher.fetch(url)


def discover(issuer: str) -> Json:
    with Fetcher() as fetcher:
        return fetcher.discover(issuer)


def signing_keys(issuer: str, jwks_url: str) -> list[SigningKey]:
    return read_keys(*Fetcher().key_set(issuer, jwks_url))


def read_keys(url: str, key_set: Json) -> list[SigningKey]:
    listed = key_set.get("keys")
    keys = []
    for jwk in listed if isinstance(listed, list) else ():
        # A set may hold keys for encryption, or of kinds not yet invented. The rest still count.
        with suppress(jwt.PyJWTError, AttributeError, KeyError, TypeError, ValueError):
            algorithms = tuple(a for a in _ALGORITHMS[jwk["kty"]] if jwk.get("alg", a) == a)
            if algorithms and jwk.get("use", "sig") == "sig" and "d" not in jwk:
                keys.append(SigningKey(jwk.get("kid"), algorithms, jwt.PyJWK(jwk).key))
    if not keys:
        raise IssuerError(f"{url} holds no public key for signatures")
    return keys
