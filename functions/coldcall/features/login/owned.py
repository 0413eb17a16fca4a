"""The clients that the server's owner has added. Each has a secret.

Format 1 is JSON, under `client#/id#<id>`: {"format": 1, "name", "secret": its SHA-256,
"groups", "callbacks"}.
"""

import re
import secrets
from collections.abc import Sequence

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.storage.table import FOR_EVER, Store
from coldcall.features.login.client import hashed

FORMAT = 1
ID = re.compile(r"client-[0-9a-f]{24}")

_PREFIX = "client#/id#"


def add(
    store: Store, name: str, groups: Sequence[str], callbacks: Sequence[str]
) -> tuple[str, str]:
    """Its id and its secret."""
    id, secret = f"client-{secrets.token_hex(12)}", secrets.token_hex(32)
    row = {"name": name, "secret": hashed(secret), "groups": groups, "callbacks": callbacks}
    store.write(_PREFIX + id, codec.dumps({"format": FORMAT} | row), FOR_EVER, 0)
    return id, secret


def read(store: Store, id: str) -> Json | None:
    item = store.read(_PREFIX + id)
    return codec.loads_own(item.data) if item else None


def every(store: Store) -> dict[str, Json]:
    ids = [key.removeprefix(_PREFIX) for key in store.keys(_PREFIX)]
    return {id: row for id in ids if (row := read(store, id))}


def remove(store: Store, id: str) -> None:
    store.delete(_PREFIX + id)
