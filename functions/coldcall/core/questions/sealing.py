"""State that passes through the client: encrypted, authenticated, bound and short-lived.

Format 1 is `v1.` and a Fernet token, without its padding, of {"for": binding, "data": ...}.
The Fernet key comes from the stack's secret by HKDF-SHA256.
"""

import base64
import time
from functools import lru_cache
from typing import Any, NamedTuple

from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from coldcall.core import codec
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.protocol.errors import InvalidParams, ToolError

_VERSION = "v1."


class Opened(NamedTuple):
    data: Any
    since: int
    """When its period began."""


class Seal:
    def __init__(
        self,
        keys: Refreshing[list[str]] | None,
        bindings: list[str],
        seconds: int | None,
        deadline: float,
    ) -> None:
        """It closes under the first of `bindings`, and opens what is under any of them."""
        if keys is None:
            raise ToolError(
                "This server cannot ask questions: it has no key to seal state with. "
                "Set COLDCALL_STATE_SECRET_ID, or locally COLDCALL_STATE_KEY."
            )
        self._keys = keys
        self._bindings = bindings
        self._seconds = seconds
        self._deadline = deadline

    def close(self, data: Any, since: int | None = None) -> str:
        fernet = _fernet(self._keys.get(self._deadline)[0])
        plain = codec.dumps({"for": self._bindings[0], "data": data})
        token = fernet.encrypt_at_time(plain, since or int(time.time()))
        return _VERSION + token.decode().rstrip("=")

    def open(self, state: str) -> Opened:
        if token := _token(state):
            for keys in self._keys.versions(self._deadline):
                for fernet in map(_fernet, keys):
                    try:
                        sealed = codec.loads_own(fernet.decrypt(token, self._seconds))
                    except InvalidToken:
                        continue
                    if sealed["for"] in self._bindings:
                        return Opened(sealed["data"], fernet.extract_timestamp(token))
        raise InvalidParams(
            "The state has expired, was altered, or belongs to another caller or request. "
            "Start again without it."
        )


@lru_cache(maxsize=4)
def _fernet(secret: str) -> Fernet:
    key = HKDF(SHA256(), 32, salt=None, info=b"coldcall state v1").derive(secret.encode())
    return Fernet(base64.urlsafe_b64encode(key))


def _token(state: str) -> bytes | None:
    """Base64 decoders skip stray characters, which would let altered text pass for the original."""
    text = state.removeprefix(_VERSION)
    try:
        token = base64.urlsafe_b64encode(base64.urlsafe_b64decode(text + "=="))
    except ValueError:
        return None
    return token if state == _VERSION + token.decode().rstrip("=") else None
