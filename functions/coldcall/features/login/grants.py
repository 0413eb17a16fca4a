"""What a person has allowed one client, from its code to its last refresh token.

Format 1 is JSON, under `grant#<subject's digest>/id#<id>`: {"format": 1, "sealed": a `Grant`},
which opens only under that key. A code and a refresh token are `<digest>.<id>.<secret>`, and only
the secret's SHA-256 is kept.
"""

import hmac
import re
import secrets
from contextlib import suppress
from typing import NamedTuple

from coldcall.core import codec
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import InvalidParams
from coldcall.core.protocol.request import Caller
from coldcall.core.questions.replay import digest
from coldcall.core.questions.sealing import Seal
from coldcall.core.storage.table import Store
from coldcall.features.login import owned

FORMAT = 1
CODE_SECONDS = 60

_UNCHECKED_SECONDS = 86_400
_IDLE_SECONDS = 30 * 86_400
_TOKEN = re.compile(r"([0-9a-f]{64})\.([0-9a-f]{24})\.([0-9a-f]{64})")


class Grant(NamedTuple):
    client: str
    client_name: str
    callback: str
    scope: str
    claims: Json
    tokens: Json
    """The provider's."""
    created: float
    checked: float
    """When the provider last vouched for the person."""
    code: Json | None
    """Until it is redeemed: its hash and its PKCE challenge."""
    method: str = ""
    """How the client showed who it is, which it must go on doing."""
    current: str = ""
    previous: str = ""
    """The refresh token before `current`, which is good until that has been used."""
    salt: str = ""
    busy: float = 0
    """Until when one instance has the right to ask the provider."""

    @property
    def expires(self) -> int:
        if self.code:
            return int(self.created) + CODE_SECONDS
        return int(self.checked) + (_IDLE_SECONDS if self.tokens else _UNCHECKED_SECONDS)

    def successor(self, secret: str) -> str:
        """A repeat gets the same one, though none is stored."""
        return hmac.digest(self.salt.encode(), secret.encode(), "sha256").hex()


class Held(NamedTuple):
    """A grant as it was read."""

    owner: str
    id: str
    grant: Grant
    version: int

    def token(self, secret: str) -> str:
        return f"{self.owner}.{self.id}.{secret}"


class Grants:
    def __init__(self, store: Store, keys: Refreshing[list[str]] | None, deadline: float) -> None:
        self._store, self._keys, self._deadline = store, keys, deadline

    def create(self, grant: Grant) -> Held:
        held = Held(digest(grant.claims["sub"]), secrets.token_hex(12), grant, 0)
        return self.change(held, salt=secrets.token_hex(32)) or held

    def find(self, token: str) -> tuple[Held | None, str]:
        """The grant that a code or a token names, and the secret, which is yet to be checked."""
        parts = _TOKEN.fullmatch(token)
        return (self.read(parts[1], parts[2]), parts[3]) if parts else (None, "")

    def read(self, owner: str, id: str) -> Held | None:
        if item := self._store.read(key := _key(owner, id)):
            with suppress(InvalidParams):
                opened = self._seal(key).open(codec.loads_own(item.data)["sealed"])
                return Held(owner, id, Grant(**opened.data), item.version)
        return None

    def change(self, held: Held, **changes: object) -> Held | None:
        """None if it has changed or ended since it was read."""
        grant, key = held.grant._replace(**changes), _key(held.owner, held.id)  # type: ignore[arg-type]
        data = codec.dumps({"format": FORMAT, "sealed": self._seal(key).close(grant._asdict())})
        # The table must not drop it while the provider is being asked.
        expires = max(grant.expires, int(grant.busy))
        if self._store.write(key, data, expires, held.version):
            return held._replace(grant=grant, version=held.version + 1)
        return None

    def of(self, subject: str) -> list[Held]:
        owner = digest(subject)
        ids = [key.rpartition("#")[2] for key in self._store.keys(_key(owner, ""))]
        return [held for id in ids if (held := self.read(owner, id))]

    def end(self, held: Held) -> None:
        self._store.delete(_key(held.owner, held.id))

    def _seal(self, key: str) -> Seal:
        return Seal(self._keys, [key], None, self._deadline)


def has_ended(store: Store, caller: Caller) -> bool:
    """Whether what gave a caller one of the endpoint's tokens is gone."""
    if sid := caller.claims.get("sid"):
        return store.read(_key(digest(caller.subject), sid)) is None
    id = caller.client_id or ""
    return bool(owned.ID.fullmatch(id)) and owned.read(store, id) is None


def end_all(store: Store, subject: str) -> int:
    """How many there were. It needs no key."""
    keys = store.keys(_key(digest(subject), ""))
    for key in keys:
        store.delete(key)
    return len(keys)


def _key(owner: str, id: str) -> str:
    return f"grant#{owner}/id#{id}"
