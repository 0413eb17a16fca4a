"""Keywords that jsonschema-rs is handed, because its own cost more than their input's size.

Its `uniqueItems` compares every pair of integers that round to one float. Its `anyOf` and `oneOf`
decide cheaply, but to explain they keep every complaint of every branch, at every level.
It compares numbers as exact fractions, and the six bytes of `1e-300` make a very long one.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import quote

import jsonschema_rs
import orjson

from coldcall.core.codec import Json
from coldcall.core.schema.hashes import check_hashes
from coldcall.core.schema.subschemas import walk

_ROOT = "urn:coldcall:schema"
_NUMERALS = b"0123456789.+-e"


def replacements(schema: Json, derived: bool) -> dict[str, Any]:
    """A call into Python has its own cost, so `enum` is replaced only where it lists numbers."""
    keywords = {"uniqueItems": SetItems if derived else UniqueItems, "multipleOf": MultipleOf}
    listed = (choice for node in walk(schema) for choice in node.get("enum", ()))
    return keywords | ({"enum": Enum} if {int, float} & set(map(type, listed)) else {})


class Enum:
    def __init__(self, parent: Json, choices: list[Any], path: list[str | int]) -> None:
        self._spellings = set(map(_spelling, choices))
        self._outlines = {_outline(choice) for choice in choices if type(choice) in (list, dict)}
        self._complaint = f"the value is not one of {json.dumps(choices, ensure_ascii=False):.400}"

    def validate(self, value: Any) -> None:
        unlike = type(value) in (list, dict) and _outline(value) not in self._outlines
        if unlike or _spelling(value) not in self._spellings:
            raise ValueError(self._complaint)


class MultipleOf:
    def __init__(self, parent: Json, step: float, path: list[str | int]) -> None:
        self._above, self._below = Decimal(str(step)).as_integer_ratio()
        self._least = step
        self._complaint = f"the value is not a multiple of {step}"

    def validate(self, value: Any) -> None:
        if type(value) is int:
            if value * self._below % self._above:
                raise ValueError(self._complaint)
        elif type(value) is float and value and not self._divides(value):
            raise ValueError(self._complaint)

    def _divides(self, value: float) -> bool:
        if abs(value) < self._least:
            return False
        above, below = Decimal(repr(value)).as_integer_ratio()
        return above * self._below % (below * self._above) == 0


class UniqueItems:
    def __init__(self, parent: Json, wanted: Any, path: list[str | int]) -> None:
        self._wanted = wanted is True

    def validate(self, value: Any) -> None:
        if self._wanted and type(value) is list and len(value) > 1 and _repeats(value):
            raise ValueError("the value has non-unique elements")


class SetItems(UniqueItems):
    """For a derived schema, where the items are about to become a Python set."""

    def validate(self, value: Any) -> None:
        super().validate(value)
        if self._wanted and type(value) is list:
            check_hashes([item for item in value if type(item) is int])


def terse_unions(schema: Json, options: Json) -> dict[str, Any]:
    """`anyOf` and `oneOf` for this schema, each of which makes one complaint at most."""
    registry = jsonschema_rs.Registry([(_ROOT, schema)])

    class Union:
        def __init__(self, parent: Json, branches: list[Any], path: list[str | int]) -> None:
            self._keyword, self._count = str(path[-1]), len(branches)
            steps = (str(step).replace("~", "~0").replace("/", "~1") for step in path)
            self._place = f"{_ROOT}#/{quote('/'.join(steps))}"

        @cached_property
        def _fits(self) -> Callable[[Any], bool]:
            union = {self._keyword: [{"$ref": f"{self._place}/{n}"} for n in range(self._count)]}
            try:
                return jsonschema_rs.validator_for(union, registry=registry, **options).is_valid
            except jsonschema_rs.ValidationError:  # Under an inner `$id`, the path starts there.
                return lambda value: True

        def validate(self, value: Any) -> None:
            if not self._fits(value):
                many = "any" if self._keyword == "anyOf" else "exactly one"
                raise ValueError(
                    f"the value is not valid under {many} of the schemas listed in the "
                    f"'{self._keyword}' keyword"
                )

    return {"anyOf": Union, "oneOf": Union}


def _repeats(items: list[Any]) -> bool:
    kinds = set(map(type, items))
    if kinds == {str}:
        return len(set(items)) < len(items)
    if kinds == {int}:
        return _any_twice(map(str, items))
    if not kinds & {list, dict}:
        return _any_twice(map(_spelling, items))
    # Only items of one outline are spelled out, or nested arrays would each spell all below them.
    outlines = list(map(_outline, items))
    counts = Counter(outlines)
    return _any_twice(
        _spelling(item) for item, line in zip(items, outlines, strict=True) if counts[line] > 1
    )


def _any_twice(texts: Iterable[str]) -> bool:
    seen: set[str] = set()
    for text in texts:
        if text in seen:
            return True
        seen.add(text)
    return False


def _outline(item: Any) -> int:
    """The same for equal items, however their numbers are written."""
    try:
        text = orjson.dumps(item, option=orjson.OPT_SORT_KEYS)
    except TypeError:  # An integer past 64 bits.
        text = json.dumps(item, sort_keys=True, ensure_ascii=False, separators=(",", ":")).encode()
    return hash(text.translate(None, _NUMERALS))


def _spelling(item: Any) -> str:
    """The same only for equal items. It is text, whose hash a caller cannot predict."""
    kind = type(item)
    if kind is list:
        return f"[{','.join(map(_spelling, item))}]"
    if kind is dict:
        return "{" + ",".join([f"{key!r}:{_spelling(item[key])}" for key in sorted(item)]) + "}"
    if kind is float and item.is_integer() and abs(item) < 2**63:
        return str(int(item))
    if kind is int and 63 < item.bit_length() < 1024 and float(item) == item:
        return repr(float(item))
    return repr(item)
