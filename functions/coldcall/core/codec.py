"""JSON on the wire: orjson, made exact for the numbers that do not fit in 64 bits."""

import json
import re
from typing import Any

import orjson

Json = dict[str, Any]

MAX_DEPTH = 64
MAX_CONTAINERS = 100_000
"""In a request. An array of two bytes takes a hundred once it is parsed."""

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789.", b"0" * 10)


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"JSON is nested more than {MAX_DEPTH} levels deep")


class Unencodable(ValueError):
    """Its text names a type or a limit and never a value, so the caller may read it.

    One can also stand in for a part of a result, and is then raised only if that part is encoded.
    """

    path: tuple[str | int, ...] = ()
    """The keys and positions that lead to the fault. Only a result's are shown to the caller."""


class LongFloat(float):
    """A float that remembers its literal, so that a `Decimal` parameter gets every digit."""

    digits: str


def loads(data: bytes, depth: int = 0) -> Any:
    """Parse JSON from outside, which is to stand `depth` levels down. Raises `ValueError`."""
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError as error:
        if "depth limit" in error.msg:
            raise TooDeep from None
        raise
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH - depth:
        _check_depth(value, MAX_DEPTH - depth)
    # orjson rounds an integer past 64 bits to a float, and does not say that it did.
    return json.loads(data, parse_float=_float) if _has_long_number(data) else value


def containers(data: bytes) -> int:
    """How many objects and arrays JSON holds. Under the limit, those in its text count too."""
    if (count := data.count(b"[") + data.count(b"{")) <= MAX_CONTAINERS:
        return count
    bare = re.sub(rb'"(?:[^"\\]++|\\.)*+"?', b"", data, flags=re.DOTALL)
    return bare.count(b"[") + bare.count(b"{")


def loads_own(data: bytes) -> Any:
    """Parse what `dumps` wrote, which may hold a request at any depth."""
    return json.loads(data, parse_float=_float) if _has_long_number(data) else orjson.loads(data)


def dumps(value: Any, option: int = 0) -> bytes:
    """Write plain values as JSON. Raises `ValueError` for text that is not Unicode."""
    try:
        return orjson.dumps(value, option=option)
    except TypeError:  # An integer past 64 bits, or a LongFloat.
        return orjson.dumps(_spell_out(value), option=option)


def _has_long_number(data: bytes) -> bool:
    return b"0" * 17 in data.translate(_DIGITS_AS_ZEROS)


def _float(literal: str) -> float:
    number = float(literal)
    if len(literal) < 17 or repr(number) == literal:
        return number
    long = LongFloat(number)
    long.digits = literal
    return long


def _spell_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {_spell_out(key): _spell_out(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spell_out(item) for item in value]
    if isinstance(value, LongFloat):
        return orjson.Fragment(value.digits)
    if type(value) is int and value.bit_length() > 63:
        return orjson.Fragment(str(value))
    if isinstance(value, str):
        value.encode()  # Names a lone surrogate, which orjson reports as a TypeError.
    return value


def _check_depth(value: Any, levels: int) -> None:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(levels):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) in (dict, list)
        ]
    if level:
        raise TooDeep


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else dumps(value).decode()
