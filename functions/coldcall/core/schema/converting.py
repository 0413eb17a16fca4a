"""From JSON to declared types.

msgspec converts every type that it knows whole. `annotations` marks the rest as a `Custom`, which
converts itself, and the containers and records around one are taken apart here.
"""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from itertools import repeat
from types import UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    NotRequired,
    Required,
    Union,
    cast,
    get_args,
    get_origin,
)

import msgspec

from coldcall.core.schema.hashes import MOST_WITH_ONE_HASH, check_hashes

Converter = Callable[[Any], Any]

_MOST_KEPT = 10_000
_made: dict[int, tuple[Any, Converter]] = {}
"""By the type's id, since equal unions can list their members in different orders."""


class Unfit(ValueError):
    """A value that its type refuses."""

    def __init__(self, reason: str, path: str = "") -> None:
        super().__init__(f"{reason} - at `${path}`" if path else reason)
        self.reason, self.path = reason, path


class Custom:
    """Stands for a type in an annotation. It has no instances."""

    @classmethod
    def decode(cls, value: Any) -> Any:
        raise NotImplementedError


class Guarded(Custom):
    """Stands for `inner`, and checks something that msgspec would not."""

    inner: ClassVar[Any]


class Matching(Guarded):
    pattern: ClassVar[str]
    matches: ClassVar[Callable[[str], bool]]

    @classmethod
    def decode(cls, value: Any) -> Any:
        text = convert(value, cls.inner)
        if not cls.matches(text):
            raise ValueError(f"Expected `str` matching regex {cls.pattern!r}")
        return text


class Address(Custom):
    """Stands for one of the classes of `ipaddress`, which would also take a number."""

    make: ClassVar[type]

    @classmethod
    def decode(cls, value: Any) -> Any:
        return cls.make(convert(value, str))


class Members(Guarded):
    """A set, read as a list first."""

    make: ClassVar[type]

    @classmethod
    def decode(cls, value: Any) -> Any:
        members = convert(value, cls.inner)
        try:
            check_hashes(members)
            return cls.make(members)
        except TypeError as error:
            raise ValueError(f"a set cannot hold this ({error})") from None


class Keyed(Guarded):
    """A dict whose keys are not plain text."""

    keys: ClassVar[Any]

    @classmethod
    def decode(cls, value: Any) -> Any:
        if type(value) is dict and len(value) > MOST_WITH_ONE_HASH:
            check_hashes(_keys(value, cls.keys))
        return convert(value, cls.inner)


def convert(value: Any, adapted: Any) -> Any:
    """Raises `ValueError`."""
    return converter(adapted)(value)


def converter(adapted: Any) -> Converter:
    if id(adapted) not in _made:
        if len(_made) > _MOST_KEPT:  # A function may make a new class for each form.
            _made.clear()
        _made[id(adapted)] = adapted, _converter(adapted)
    return _made[id(adapted)][1]


def is_custom(adapted: Any) -> bool:
    return isinstance(adapted, type) and issubclass(adapted, Custom)


def _needs_us(adapted: Any) -> bool:
    """A twin is the record that `annotations` makes where fields had to be restated."""
    is_twin = isinstance(adapted, type) and "__declared__" in vars(adapted)
    return is_custom(adapted) or is_twin or any(map(_needs_us, get_args(adapted)))


def _converter(adapted: Any) -> Converter:
    if not _needs_us(adapted):
        return lambda value: msgspec.convert(value, adapted, str_keys=True)
    origin, arguments = get_origin(adapted), get_args(adapted)
    if origin is None:
        return adapted.decode if is_custom(adapted) else _Record(adapted)
    if origin in (Required, NotRequired):
        return converter(arguments[0])
    if origin is Annotated:  # Its limits are on a container's length.
        shape = cast(Any, Annotated)[_shape(arguments[0]), *arguments[1:]]
        return lambda value: convert(convert(value, shape), arguments[0])
    if origin in (Union, UnionType):
        return _by_json_type(arguments)
    if issubclass(origin, Mapping):
        return lambda value: _mapping(msgspec.convert(value, dict), *arguments)
    if origin is tuple and ... not in arguments:
        fixed = cast(Any, tuple)[(Any,) * len(arguments)]
        return lambda value: tuple(_items(msgspec.convert(value, fixed), map(converter, arguments)))
    make, item = tuple if origin is tuple else list, converter(arguments[0])
    return lambda value: make(_items(msgspec.convert(value, list), repeat(item)))


def _shape(adapted: Any) -> Any:
    """The same JSON type, with anything inside it."""
    origin = get_origin(adapted)
    if origin is Annotated:
        return _shape(get_args(adapted)[0])
    if not _needs_us(adapted) or is_custom(adapted) or origin in (Union, UnionType):
        return Any
    return dict if origin is None or issubclass(origin, Mapping) else list


def _by_json_type(members: tuple[Any, ...]) -> Converter:
    """`annotations` has made a `Choice` of any union whose members could be confused."""
    ours = {_shape(member): member for member in members if _needs_us(member)}
    others = tuple(member for member in members if not _needs_us(member))
    rest = Union[others] if others else members[0]  # noqa: UP007 (they are not known until now)
    custom = ours.get(Any, rest)
    return lambda value: convert(value, rest if value is None else ours.get(type(value), custom))


def _items(values: Iterable[Any], converters: Iterable[Converter]) -> list[Any]:
    done: list[Any] = []
    try:
        for value, each in zip(values, converters, strict=False):
            done.append(each(value))
    except ValueError as error:
        raise _within(f"[{len(done)}]", error) from error.__cause__
    return done


def _mapping(value: dict[str, Any], keys: Any, values: Any) -> dict[Any, Any]:
    items = _items(value.values(), repeat(converter(values)))
    return dict(zip(_keys(value, keys), items, strict=True))


def _keys(value: dict[str, Any], keys: Any) -> list[Any]:
    if _needs_us(keys):
        return _items(value, repeat(converter(keys)))
    as_one_key = cast(Any, dict)[keys, None]
    return [next(iter(msgspec.convert({key: None}, as_one_key, str_keys=True))) for key in value]


class _Record:
    def __init__(self, twin: Any) -> None:
        self._twin, self._declared = twin, twin.__declared__
        if dataclasses.is_dataclass(twin):
            fields, missing = dataclasses.fields(twin), dataclasses.MISSING
            self._names = {field.name for field in fields}
            self._required = {f.name for f in fields if f.default is f.default_factory is missing}
        else:
            self._names, self._required = set(twin.__annotations__), twin.__required_keys__

    def __call__(self, value: Any) -> Any:
        value, hints, fields = msgspec.convert(value, dict), self._twin.__annotations__, {}
        for name in self._required - value.keys():
            raise Unfit(f"Object missing required field `{name}`")
        try:
            for name in filter(self._names.__contains__, value):
                fields[name] = converter(hints[name])(value[name])
        except ValueError as error:
            raise _within(f".{name}", error) from error.__cause__
        return self._declared(**fields)


def _within(step: str, error: ValueError) -> Unfit:
    if isinstance(error, Unfit):
        return Unfit(error.reason, step + error.path)
    reason, _, path = str(error).partition(" - at `$")  # As msgspec words it.
    return Unfit(reason, step + path.removesuffix("`"))
