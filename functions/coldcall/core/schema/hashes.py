"""Anyone can choose numbers with one hash, and a set or dict of them takes quadratic time."""

from collections import Counter
from collections.abc import Collection
from typing import Any

MOST_WITH_ONE_HASH = 64


def check_hashes(members: Collection[Any]) -> None:
    if (
        len(members) > MOST_WITH_ONE_HASH
        and max(Counter(map(hash, members)).values()) > MOST_WITH_ONE_HASH
    ):
        raise ValueError(f"more than {MOST_WITH_ONE_HASH} members have the same hash. Send fewer")
