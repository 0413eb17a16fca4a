"""Copies of mutable defaults, so that what one caller adds to a default never reaches the next.

Loaded by the build, and at run time only for a function that has such a default.
"""

import copy
import dataclasses
import inspect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence
from types import SimpleNamespace
from typing import Any


def of(function: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def names(function: Callable[..., Any]) -> list[str]:
    return list(inspect.signature(function).parameters)


def is_mutable(value: Any) -> bool:
    return any(_members(part) is not None and not _is_frozen(part) for part in _parts(value))


def fresh(value: Any) -> Any:
    """Copy containers and records. A client, a lock or a sentinel inside one stays itself."""
    return copy.deepcopy(value, {id(p): p for p in _parts(value) if _members(p) is None})


def _is_frozen(value: Any) -> bool:
    options = getattr(value, "__dataclass_params__", getattr(value, "__struct_config__", None))
    return isinstance(value, tuple | frozenset) or getattr(options, "frozen", False)


def _parts(value: Any) -> Iterator[Any]:
    pending, seen = [value], {}
    while pending:
        if id(part := pending.pop()) not in seen:
            seen[id(part)] = part
            yield part
            pending += _members(part) or ()


def _members(value: Any) -> Iterable[Any] | None:
    """What a container or a record holds. None for anything else."""
    kind = type(value)
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset | deque | bytearray):
        return value
    if hasattr(kind, "__struct_fields__"):
        return [getattr(value, name) for name in kind.__struct_fields__]
    if dataclasses.is_dataclass(kind):
        names = [field.name for field in dataclasses.fields(kind)]
        return [getattr(value, name, None) for name in [*names, *getattr(value, "__dict__", ())]]
    if hasattr(kind, "__pydantic_validator__"):
        private = getattr(value, "__pydantic_private__", None) or {}
        return [*vars(value).values(), *private.values()]
    collection = kind.__module__ == "collections" and isinstance(
        value, MutableMapping | MutableSequence
    )
    return list(vars(value).values()) if collection or kind is SimpleNamespace else None
