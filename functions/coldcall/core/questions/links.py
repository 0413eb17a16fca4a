"""Questions that wait in the table for a person to answer them on the page.

    open ──answered on the page──▶ answered ──taken by one repeat of the call──▶ used

`link#<id>` holds a link. `ask#<digest>` holds the id of the latest link for one caller and call.
"""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import ToolError
from coldcall.core.protocol.request import Caller, Request, tenancy
from coldcall.core.storage.table import MAX_ITEM_BYTES, Store, StoreError

FORMAT = 1

WAIT_SECONDS = 3
"""Some clients give up on a call after five."""
_POLL_SECONDS = 0.25
_CONTENDED_TRIES = 5


class TooLong(ToolError):
    pass


class User(NamedTuple):
    """A person, through whichever client."""

    issuer: str | None
    subject: str | None
    tenant: Json

    @classmethod
    def of(cls, caller: Caller, identity_claims: Sequence[str]) -> "User":
        return cls(
            caller.claims.get("iss"), caller.subject, tenancy(caller.claims, identity_claims)
        )


class Link(NamedTuple):
    id: str
    user: User
    asker: str
    """The name of the tool, prompt or resource."""
    until: int
    questions: Json
    """Requests for elicitation, by key."""
    ledger: Json = {}
    """What the call had asked and been told when it asked these."""
    notes: Json = {}
    """The note of each question."""
    provider: Json | None = None
    """For a link that connects an account, the service."""
    responses: Json = {}
    used: bool = False
    version: int = 0
    """Of the item that it was read from."""

    @classmethod
    def new(cls, user: User, asker: str, seconds: int, questions: Json) -> "Link":
        return cls(os.urandom(20).hex(), user, asker, int(time.time()) + seconds, questions)

    @property
    def is_open(self) -> bool:
        return not self.used and self.responses.keys() != self.questions.keys()


def read(store: Store, id: str) -> Link | None:
    item = store.read(f"link#{id}") if id.isalnum() and len(id) == 40 else None
    if item is None:
        return None
    fields = codec.loads_own(item.data)
    if fields.pop("format") != FORMAT:
        return None
    return Link(**fields | {"user": User(*fields["user"]), "version": item.version})


def write(store: Store, link: Link) -> bool:
    """False if the link has changed since it was read."""
    fields = link._asdict() | {"format": FORMAT, "user": list(link.user), "version": 0}
    data = codec.dumps(fields)
    if len(data) > MAX_ITEM_BYTES:
        raise TooLong(f"A question and its answers can take at most {MAX_ITEM_BYTES:,} bytes.")
    return store.write(f"link#{link.id}", data, link.until, link.version)


def delete(store: Store, link: Link) -> None:
    store.delete(f"link#{link.id}")


class Conversation:
    """The links of one caller and call, one at a time."""

    def __init__(self, store: Store, digest: str) -> None:
        self._store = store
        self._key = f"ask#{digest}"

    def latest(self) -> Link | None:
        return self._latest()[1]

    def wait(self, link: Link, request: Request, seconds: float) -> Link | None:
        """The link once it is no longer open, or after a while."""
        now: Link | None = link
        end = time.monotonic() + min(seconds, request.deadline - time.monotonic() - 2)
        while now and now.is_open and time.monotonic() < end:
            time.sleep(_POLL_SECONDS)
            now = read(self._store, link.id)
        return now

    def take(self, link: Link) -> bool:
        """True for exactly one of those who try. What was asked and entered leaves the table."""
        actions = {key: {"action": response["action"]} for key, response in link.responses.items()}
        emptied = link._replace(used=True, questions={}, ledger={}, notes={}, responses=actions)
        return not link.used and write(self._store, emptied)

    def offer(self, link: Link, instead_of: Link | None = None, regardless: bool = False) -> Link:
        """This link, unless a request beside ours has just offered one."""
        for _ in range(_CONTENDED_TRIES):
            version, latest = self._latest()
            waiting = latest if latest and not latest.used else None
            if waiting and not regardless and waiting.id != (instead_of and instead_of.id):
                return waiting
            write(self._store, link)
            # An answer given at the last moment lasts as long again.
            if self._store.write(self._key, link.id.encode(), link.until + 86_400, version):
                if waiting:
                    delete(self._store, waiting)
                return link
        raise StoreError("the question keeps changing")

    def _latest(self) -> tuple[int, Link | None]:
        item = self._store.read(self._key)
        return (item.version, read(self._store, item.data.decode())) if item else (0, None)
