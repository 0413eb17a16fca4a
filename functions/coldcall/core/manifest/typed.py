"""Named tuples to JSON and back, by their annotations. A field at its default is left out.

msgspec would do this, and would add half again to a cold start.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from types import UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

from coldcall.core.codec import Json

T = TypeVar("T")


def to_json(value: Any) -> Any:
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        return {
            name: to_json(field)
            for name, field in value._asdict().items()
            if name not in defaults or to_json(field) != to_json(defaults[name])
        }
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, frozenset):
        return sorted(value)
    return list(value) if isinstance(value, tuple) else value


def from_json(kind: type[T], stored: Json) -> T:
    readers = _readers(cast(Any, kind))
    return kind(**{k: readers[k](item) if k in readers else item for k, item in stored.items()})


@cache
def _readers(kind: type) -> dict[str, Callable[[Any], Any]]:
    found = {name: _reader(annotation) for name, annotation in kind.__annotations__.items()}
    return {name: reader for name, reader in found.items() if reader}


def _reader(annotation: Any) -> Callable[[Any], Any] | None:
    """None where the JSON is the value already."""
    if hasattr(annotation, "_fields"):
        return partial(from_json, annotation)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is UnionType:
        return _reader(arguments[0])
    if origin is Mapping and (read := _reader(arguments[1])):
        return lambda stored: {key: read(item) for key, item in stored.items()}
    return frozenset if origin is frozenset else None
