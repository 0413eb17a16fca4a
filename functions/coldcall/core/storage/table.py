"""All that coldcall asks of a table and a queue. tests/store_contract.py holds it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Protocol, TypeVar

from coldcall.core.clock.deadline import Overrun, until
from coldcall.core.protocol.errors import ToolError
from coldcall.core.protocol.request import Request

T = TypeVar("T")

MAX_ITEM_BYTES = 350_000
"""DynamoDB allows 400 KB, names and key included."""
FOR_EVER = 2**33
"""The expiry of an item that has none."""
TRY_AGAIN = "Try again shortly."
_CHECK_FIRST = "The call stopped part of the way, so check what it did before trying again."
_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 4


class StoreError(Exception):
    """The table or the queue did not answer. A write may or may not have happened."""


class Item(NamedTuple):
    version: int
    data: bytes


class Store(Protocol):
    """One call makes its change at most once, and says truly whether it did, or raises."""

    def read(self, key: str) -> Item | None:
        """The latest write. An expired item reads as gone."""

    def write(self, key: str, data: bytes, expires: int, version: int, first: int = 1) -> bool:
        """Write only if the item is still at `version`. A new one is at 0, and goes to `first`."""

    def delete(self, key: str) -> None: ...

    def keys(self, prefix: str) -> list[str]:
        """In the table that lasts, those that start so. The prefix goes past the slash."""

    def each_key(self, prefix: str) -> Iterator[str]:
        """The same, a page at a time."""

    def count(self, key: str, limit: int, expires: int, cost: int = 1) -> bool:
        """Add `cost`, which is at most `limit`, unless that would pass it. It is atomic."""

    def uncount(self, key: str) -> None:
        """Take one away from a count that is above zero."""

    def send(self, message: str) -> None:
        """Have a worker receive this at least once."""

    def send_all(self, messages: list[str], delay: int = 0) -> None:
        """The same for up to ten, after some seconds."""


def thrice(step: Callable[[], Any]) -> Any:
    for pause in 0.05, 0.2:
        with suppress(StoreError):
            return step()
        time.sleep(pause)
    return step()


def persistently(step: Callable[[], T], end: float) -> T:
    """For what must not be lost to an outage that is over by `end`, on the monotonic clock."""
    pause = _FIRST_PAUSE_SECONDS
    while time.monotonic() + _FIRST_PAUSE_SECONDS < end:
        with suppress(StoreError):
            return step()
        time.sleep(max(0, min(pause, (end - time.monotonic()) / 2)))
        pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
    return step()


class Table:
    """A store as a request uses it: within its deadline, and with failures that it can be told."""

    def __init__(self, store: Store | None, absence: str, report: Callable[[str], None]) -> None:
        """`absence` is what to say if there is no store."""
        self.store, self.absence = store, absence
        self._report = report
        self.exists = store is not None

    @contextmanager
    def using(
        self, request: Request, failure: type[Exception] = ToolError, advice: str = ""
    ) -> Iterator[Store]:
        if self.store is None:
            raise failure(self.absence)
        try:
            with until(request.deadline):
                yield self.store
        except (StoreError, Overrun):
            self._report(request.id)
            advice = advice or (_CHECK_FIRST if request.has_acted else TRY_AGAIN)
            raise failure(
                f"The server's table or queue is unavailable. {advice} Request id: {request.id}"
            ) from None
