"""Lets pydantic or msgspec write a model to its end, though a part of it has no JSON form.

That part is left as an `Unencodable`, which is raised only if the return type's filter keeps it.
"""

import math
import os
from collections.abc import Callable
from typing import Any

from coldcall.core.codec import Unencodable

_MARK = os.urandom(16).hex()


class Gaps:
    def __init__(self, encode: Callable[[Any], Any]) -> None:
        self._encode = encode
        self._errors: dict[str, Unencodable] = {}

    def fallback(self, value: Any) -> Any:
        """For a value that the library does not know. It accepts only JSON in return."""
        try:
            return self._encode(value)
        except Unencodable as error:
            self._errors[mark := f"{_MARK}{len(self._errors)}"] = error
            return mark

    def restored(self, written: Any, raw: Any = None) -> Any:
        """`raw` is the same in Python's own values, with any NaN that was written as null."""
        if not self._errors and _is_finite(raw):
            return written
        return self._restored(written, written if raw is None else raw)

    def _restored(self, written: Any, raw: Any) -> Any:
        match written, raw:
            case str(), _ if written in self._errors:
                return self._errors[written]
            case dict(), dict() if len(written) == len(raw) and _MARK not in repr([*written]):
                parts = map(self._restored, written.values(), raw.values())
                return dict(zip(written, parts, strict=True))
            case list() | tuple(), list() | tuple() if len(written) == len(raw):
                return list(map(self._restored, written, raw))
        # A serializer may have changed the shape, and then the whole of this part is refused.
        if _MARK in repr(written):
            return Unencodable("it holds a value that has no JSON form")
        return written if _is_finite(raw) else math.nan


def _is_finite(value: Any) -> bool:
    if isinstance(value, (dict, list, tuple, set)):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)
