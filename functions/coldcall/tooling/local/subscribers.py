"""The test client's own queue of events, and the receiver of its subscriptions."""

import base64
import os
from collections import deque
from collections.abc import Callable

from coldcall.core import codec
from coldcall.core.codec import Json


class Subscriber:
    def __init__(self, deliver: Callable[[], None]) -> None:
        self._deliver = deliver
        self.received: list[Json] = []

    @property
    def deliveries(self) -> list[Json]:
        """Each event so far, with its `eventId`, `name`, `timestamp` and `data`."""
        self._deliver()
        return [each for each in self.received if "type" not in each]


class Post:
    """It is both the queue and the network."""

    def __init__(self) -> None:
        self.waiting = deque[str]()
        self._subscribers: dict[str, Subscriber] = {}

    def address(self, subscriber: Subscriber) -> Json:
        self._subscribers[url := f"https://test.invalid/{len(self._subscribers)}"] = subscriber
        secret = f"whsec_{base64.b64encode(os.urandom(32)).decode()}"
        return {"mode": "webhook", "url": url, "secret": secret}

    def send_all(self, messages: list[str], delay: int = 0) -> None:
        self.waiting += messages

    def __call__(self, url: str, headers: dict[str, str], body: bytes) -> tuple[int, bytes]:
        if url not in self._subscribers:
            return 410, b""
        self._subscribers[url].received.append(codec.loads_own(body))
        return 200, body  # That echoes a challenge.
