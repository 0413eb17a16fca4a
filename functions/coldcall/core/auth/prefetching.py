"""An issuer's key set, whose first fetch runs on a thread while PyJWT is imported."""

import threading
from functools import partial

from coldcall.core.auth.fetching import REQUEST_SECONDS, Fetcher, IssuerError
from coldcall.core.clock.ageing import Moment
from coldcall.core.codec import Json

_USABLE_SECONDS = 10
"""Lambda can start an instance long before its first request."""


class KeySource:
    def __init__(self, issuer: str, jwks_url: str) -> None:
        self._issuer, self._jwks_url = issuer, jwks_url
        self._fetcher, self._started = Fetcher(), Moment.now()
        self._outcome: list[tuple[str, Json] | Exception] = []
        fetch = partial(self._fetch_early, self._fetcher)
        self._early: threading.Thread | None = threading.Thread(target=fetch, daemon=True)
        self._early.start()

    def wait(self) -> None:
        if self._early:
            self._early.join(REQUEST_SECONDS)

    def get(self) -> tuple[str, Json]:
        """Its URL, and the document."""
        early, self._early = self._early, None
        if early:
            # No alarm reaches the thread, so it may go on. It then keeps its fetcher to itself.
            theirs, self._fetcher = self._fetcher, Fetcher()
            if self._started.age < _USABLE_SECONDS:
                early.join(2 * REQUEST_SECONDS)
                if not self._outcome:
                    raise IssuerError(f"{self._issuer} cannot be reached: TimeoutError")
                self._fetcher = theirs
                if isinstance(outcome := self._outcome.pop(), Exception):
                    raise outcome
                return outcome
        return self._fetcher.key_set(self._issuer, self._jwks_url)

    def _fetch_early(self, fetcher: Fetcher) -> None:
        try:
            self._outcome.append(fetcher.key_set(self._issuer, self._jwks_url))
        except Exception as error:
            self._outcome.append(error)
