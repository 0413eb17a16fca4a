"""The key that signs access tokens. It is derived from a secret, so no key is stored."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from jwt.algorithms import OKPAlgorithm

from coldcall.core.codec import Json


def private_key(secret: str) -> Ed25519PrivateKey:
    derivation = HKDF(SHA256(), 32, salt=None, info=b"coldcall access tokens v1")
    return Ed25519PrivateKey.from_private_bytes(derivation.derive(secret.strip().encode()))


def public_jwk(secret: str) -> Json:
    jwk = OKPAlgorithm.to_jwk(private_key(secret).public_key(), as_dict=True)
    return jwk | {"kid": jwk["x"][:16], "alg": "EdDSA", "use": "sig"}
