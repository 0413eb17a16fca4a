"""A time limit for one exchange with another service, inside the request's own deadline."""

import time
from collections.abc import Callable
from typing import TypeVar

from coldcall.core.clock.deadline import Overrun, until

T = TypeVar("T")


def within(seconds: float, exchange: Callable[[], T]) -> T:
    """Raises `TimeoutError`. A socket's own limit would start again with every byte."""
    end = time.monotonic() + seconds
    try:
        with until(end):
            return exchange()
    except Overrun:
        if time.monotonic() < end:  # An outer deadline has passed, and must stop its own block.
            raise
        raise TimeoutError from None
