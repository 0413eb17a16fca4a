"""How near in meaning a query is to each tool, by the standard library alone.

A model has given each tool a vector, and each token of its vocabulary too. A query's vector is the
mean of its tokens'. Those are the same for every project, and are in a file beside the manifest.
That file, in format 1, is the sorted vocabulary as lines, a zero byte, and their signed bytes.
"""

import math
import mmap
import sys
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from coldcall.core.codec import Json
from coldcall.features.search import words

TOKENS_FILE = "meaning-1.bin"
ZERO, MOST = ord("P"), 45
"""A tool's values are stored as printable characters around this one, so none needs decoding."""

_QUERY_SCALE = 2**12
_LANE_BYTES = 4
_MIDDLE = 2**31


class Meaning:
    def __init__(self, stored: Json, count: int, folder: str) -> None:
        with open(f"{folder}/{TOKENS_FILE}", "rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        end = mapped.find(b"\0")
        tokens = mapped[:end].decode().split("\n")
        self._id_of = partial(_position, tokens)
        self._rows = memoryview(mapped)[end + 1 :].cast("b")
        self._width = len(self._rows) // len(tokens)

        # One big integer for each dimension holds every tool's value, each in a lane of its own.
        # Multiplying it then does the work of a loop over the tools, at the speed of C.
        self._count, self._scale = count, stored["scale"]
        values, lanes = stored["vectors"].encode(), bytearray(count * _LANE_BYTES)
        self._columns = []
        for start in range(0, len(values), count):
            lanes[::_LANE_BYTES] = values[start : start + count]
            self._columns.append(int.from_bytes(lanes, "little"))
        self._ones = int.from_bytes((1).to_bytes(_LANE_BYTES, "little") * count, "little")

    def nearness(self, query: list[str]) -> Sequence[float]:
        """The cosine of the query's vector and each tool's."""
        ids, width = words.pieces(query, self._id_of), self._width
        rows = [self._rows[id * width : (id + 1) * width] for id in ids]
        vector = [sum(values) for values in zip(*rows, strict=True)]
        length = math.hypot(*vector) or 1
        weights = [round(value / length * _QUERY_SCALE) for value in vector]
        # No lane may go below zero, or it would borrow.
        total = (_MIDDLE - ZERO * sum(weights)) * self._ones
        for weight, column in zip(weights, self._columns, strict=False):
            total += weight * column
        lanes = memoryview(total.to_bytes(self._count * _LANE_BYTES, sys.byteorder)).cast("I")
        unit = 1 / (_QUERY_SCALE * self._scale)
        return [(lane - _MIDDLE) * unit for lane in lanes]


def _position(tokens: list[str], token: str) -> int | None:
    """Making a dict of them would take longer than the first search does."""
    at = bisect_left(tokens, token)
    return at if tokens[at : at + 1] == [token] else None
