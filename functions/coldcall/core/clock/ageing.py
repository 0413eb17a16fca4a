"""How old a cached value is, on a machine that is frozen between requests."""

import math
import time


class Moment:
    def __init__(self, wall: float, monotonic: float) -> None:
        self.wall, self.monotonic = wall, monotonic

    @classmethod
    def now(cls) -> "Moment":
        return cls(time.time(), time.monotonic())

    @property
    def age(self) -> float:
        """In seconds, by whichever clock has moved further.

        The monotonic clock can stand still during a freeze, and the wall clock can be set back.
        """
        return max(abs(time.time() - self.wall), time.monotonic() - self.monotonic)


NEVER = Moment(-math.inf, -math.inf)
