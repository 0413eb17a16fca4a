"""One user's tokens for one service, encrypted, in the table that lasts.

Format 1 is JSON: {"format": 1, "sealed": ..., "refreshing": until when, or 0}. The sealed part
opens only for this user, service and client, so an item that is copied elsewhere is of no use.
"""

import time
from contextlib import suppress
from typing import NamedTuple

from coldcall.core import codec
from coldcall.core.clock.refreshing import Refreshing
from coldcall.core.protocol.errors import InvalidParams
from coldcall.core.questions.links import User
from coldcall.core.questions.replay import digest
from coldcall.core.questions.sealing import Seal
from coldcall.core.storage.table import FOR_EVER, Store, StoreError
from coldcall.features.connections.api import Connection
from coldcall.features.state.owners import home

FORMAT = 1

_CONTENDED_TRIES = 5


class Kept(NamedTuple):
    access: str
    refresh: str | None
    expires: float | None
    scopes: list[str]
    """Those that were asked for."""
    refreshing: float = 0
    """Until when one instance has the right to refresh."""
    version: int = 0

    def lasts(self, seconds: float) -> bool:
        return self.expires is None or self.expires - time.time() > seconds


class Vault:
    def __init__(
        self,
        store: Store,
        keys: Refreshing[list[str]] | None,
        user: User,
        service: Connection,
        deadline: float,
    ) -> None:
        self._store = store
        self._key = f"{home(store, user)}connection#{service.name}"
        binding = digest(["connection", self._key, service.token_url, service.client_id])
        self._seal = Seal(keys, [binding], None, deadline)

    def read(self) -> Kept | None:
        if item := self._store.read(self._key):
            stored = codec.loads_own(item.data)
            with suppress(InvalidParams):
                tokens = self._seal.open(stored["sealed"]).data
                return Kept(**tokens, refreshing=stored["refreshing"], version=item.version)
        return None

    def write(self, kept: Kept) -> Kept | None:
        """None if the item has changed since `kept` was read."""
        sealed = self._seal.close(dict(zip(Kept._fields[:4], kept, strict=False)))
        data = codec.dumps({"format": FORMAT, "sealed": sealed, "refreshing": kept.refreshing})
        if self._store.write(self._key, data, FOR_EVER, kept.version):
            return kept._replace(version=kept.version + 1)
        return None

    def replace(self, kept: Kept) -> None:
        for _ in range(_CONTENDED_TRIES):
            item = self._store.read(self._key)
            if self.write(kept._replace(version=item.version if item else 0)):
                return
        raise StoreError("the connection keeps changing")

    def erase(self) -> None:
        self._store.delete(self._key)


def keys_of(store: Store, user: User) -> dict[str, str]:
    """By the connection's name."""
    prefix = f"{home(store, user)}connection#"
    return {key.removeprefix(prefix): key for key in sorted(store.keys(prefix))}
