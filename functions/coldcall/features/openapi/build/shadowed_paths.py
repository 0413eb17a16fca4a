"""The other paths of a document that the value of a path's variable could lead to."""

import re
from collections import defaultdict
from typing import Any

from coldcall.core.codec import Json
from coldcall.features.openapi.wire import VARIABLE


class Paths:
    """A service gives a request to its most specific path, and to a greedy one last."""

    def __init__(self, paths: Json) -> None:
        self._by_segment = defaultdict[tuple[int, str], list[tuple[str, Any]]](list)
        for path, item in paths.items():
            shape = _shape(re.split("[#?]", path)[0])
            for segment in enumerate(shape.split("/")):
                self._by_segment[segment].append((shape, item))

    def shadowed_by(self, path: str, method: str) -> list[str]:
        own = _shape(path)
        stem, greedy, _ = own.partition("{+}")
        segments = list(enumerate(stem.split("/")))[: -1 if greedy else None]
        # Such a path has every segment that holds no variable, so the rarest narrows the search.
        near = min((self._by_segment[each] for each in segments if "{" not in each[1]), key=len)
        if not greedy:
            same_verb = {other for other, item in near if _has(item, method)} - {stem}
            return sorted(other for other in same_verb if _is_narrower(other, stem))
        start = re.escape(stem).replace(re.escape("{_}"), "[^/]+")
        others = {other for other, _ in near} - {own, stem + greedy}
        return sorted(other for other in others if re.match(start, other))


def _shape(template: str) -> str:
    return VARIABLE.sub(lambda found: "{+}" if found[1].endswith("+") else "{_}", template)


def _has(item: Any, method: str) -> bool:
    return isinstance(item, dict) and not item.keys().isdisjoint({method.lower(), "$ref"})


def _is_narrower(other: str, path: str) -> bool:
    """Whether it differs only by having text where `path` has a bare variable."""
    theirs, ours = other.split("/"), path.split("/")
    return len(theirs) == len(ours) and all(
        their == our or (our == "{_}" and their not in ("", "{+}"))
        for their, our in zip(theirs, ours, strict=True)
    )
