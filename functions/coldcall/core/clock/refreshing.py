"""A value that is kept elsewhere: cached, fetched again in time, and outlasting a short outage."""

import time
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

from coldcall.core.clock.ageing import NEVER, Moment
from coldcall.core.clock.timeouts import within

T = TypeVar("T")

FRESH_SECONDS = 300
STALE_SECONDS = 3600
"""How long the last good value serves while its source fails."""
_RETRY_SECONDS = 1
_DOUBT_SECONDS = 10


class Unreachable(Exception):
    """No value that is recent enough can be had. The text says how the last fetch failed."""


class Refreshing(Generic[T]):
    def __init__(self, fetch: Callable[[], T]) -> None:
        self._fetch = fetch
        self._fetched = self._tried = self._doubted = NEVER
        self._failure: str | None = None

    def get(self, deadline: float) -> T:
        age = self._fetched.age
        if age > FRESH_SECONDS:
            if self._tried.age >= (_DOUBT_SECONDS if age <= STALE_SECONDS else _RETRY_SECONDS):
                self._refresh(deadline)
            if self._fetched.age > STALE_SECONDS:
                raise Unreachable(self._failure)
        return self._value

    def versions(self, deadline: float) -> Iterator[T]:
        """The value and then, for a caller who is not content with it, a fresh one.

        That finds a key that was just rotated. Strangers can make it happen, so it is rationed.
        While the source fails, nobody can say that there is no newer value, so this ends by
        raising `Unreachable`.
        """
        tried = self._tried
        yield self.get(deadline)
        if self._tried is tried and self._doubted.age >= _DOUBT_SECONDS:
            self._doubted = Moment.now()
            self._refresh(deadline)
            if self._failure is None:
                yield self._value
        if self._failure is not None:
            raise Unreachable(self._failure)

    def _refresh(self, deadline: float) -> None:
        started = Moment.now()
        # A last good value must still have time to serve. A refusal needs hardly any.
        share = 0.5 if self._fetched.age <= STALE_SECONDS else 0.9
        try:
            self._value = within((deadline - time.monotonic()) * share, self._fetch)
            self._fetched, self._failure = started, None
        except TimeoutError:
            self._failure = "no answer in time"
        except Exception as error:
            # Anyone can read this, and AWS's own messages name accounts and roles.
            self._failure = str(error) if isinstance(error, Unreachable) else type(error).__name__
        self._tried = Moment.now()
