"""Converts a union that msgspec cannot tell apart by JSON type alone, in linear time."""

import dataclasses
import datetime
from collections.abc import Collection
from contextvars import ContextVar
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, get_args, get_origin
from uuid import UUID

import msgspec

from coldcall.core.schema.converting import Custom, convert, is_custom
from coldcall.core.schema.encoding import plain
from coldcall.core.schema.models import Pydantic

_SCALARS = (str, int, float, bool, type(None))
_LONG = (datetime.date, datetime.datetime, datetime.time, UUID)


class _Failure(NamedTuple):
    reason: str


class _Memory:
    """Each member on trial converts all that is below it, so a recursive union must remember.

    An entry holds the object whose `id` is its key, so that no other can take that `id`.
    """

    def __init__(self) -> None:
        self._outcomes: dict[tuple[type, int], tuple[Any, Any]] = {}
        self._whole: dict[int, tuple[Any, bool]] = {}

    def outcome(self, choice: type["Choice"], members: list[Any], value: Any) -> Any:
        key = choice, id(value)
        if key not in self._outcomes:
            self._outcomes[key] = value, self._choose(members, value)
        return self._outcomes[key][1]

    def _choose(self, members: list[Any], value: Any) -> Any:
        """The first member that fits and loses no key, or else the first that fits."""
        fits = []
        for member in members:
            try:
                fit = convert(value, member)
            except ValueError as error:
                failure = _Failure(str(error))
                continue
            whole = self._keeps_keys(fit, value)
            self._whole[id(fit)] = fit, whole
            if whole:
                return fit
            fits.append(fit)
        return fits[0] if fits else failure

    def _keeps_keys(self, kept: Any, given: Any) -> bool:
        if type(given) not in (dict, list) or kept is given or not given:
            return True
        if id(kept) in self._whole:
            return self._whole[id(kept)][1]
        kept = _one_level(kept)
        if type(given) is list:
            return not isinstance(kept, list | tuple) or all(map(self._keeps_keys, kept, given))
        if not isinstance(kept, dict):
            return True
        return given.keys() <= kept.keys() and all(
            map(self._keeps_keys, map(kept.get, given), given.values())
        )


_memory: ContextVar[_Memory | None] = ContextVar("memory", default=None)


class Choice(Custom):
    """Stands for such a union."""

    members: ClassVar[list[Any]]

    @classmethod
    def decode(cls: Any, value: Any) -> Any:
        kind: Any = type(value)
        if kind is not dict and kind is not list:
            is_word = kind is str and len(value) < len("12:00")
            return _first_fit(_for_a_word(cls) if is_word else _candidates(cls, kind), value)
        members = _candidates(cls, kind) if kind is list else _by_tag(cls, value)
        if memory := _memory.get():
            outcome = memory.outcome(cls, members, value)
        elif len(members) == 1:
            return _first_fit(members, value)
        else:
            token = _memory.set(memory := _Memory())
            try:
                outcome = memory.outcome(cls, members, value)
            finally:
                _memory.reset(token)
        if type(outcome) is _Failure:
            raise ValueError(outcome.reason)
        return outcome


def _first_fit(members: list[Any], value: Any) -> Any:
    for member in members:
        if member is type(value):
            return value
        try:
            return convert(value, member)
        except ValueError as error:
            failure = error.args[0]
    raise ValueError(failure)


@cache
def _candidates(choice: Any, kind: type) -> list[Any]:
    """The members that a JSON value of this type might fit, in the order to try them."""

    def might_fit(member: Any) -> bool:
        outer = get_origin(member) or member
        if outer in _SCALARS:
            return outer is kind or (outer is float and kind not in (str, dict, list))
        is_container = outer in (list, tuple, dict) or dataclasses.is_dataclass(outer)
        return kind in (dict, list) or not (is_container or hasattr(outer, "__required_keys__"))

    # Text fits `str` whatever it says, so `date | str` tries the date first. A plain word can
    # happen to be base64, so `bytes` comes last of all.
    members = sorted(choice.members, key=lambda each: (_holds_bytes(each), _bare(each) is str))
    return [member for member in members if might_fit(_bare(member))] or members


@cache
def _for_a_word(choice: Any) -> list[Any]:
    """A request can hold a million short words, and each member that fails costs an exception."""
    members = _candidates(choice, str)
    return [member for member in members if _bare(member) not in _LONG] or members


def _bare(member: Any) -> Any:
    return get_args(member)[0] if get_origin(member) is Annotated else member


def _holds_bytes(member: Any) -> bool:
    return member in (bytes, bytearray) or any(map(_holds_bytes, get_args(member)))


def _by_tag(choice: Any, value: dict[str, Any]) -> list[Any]:
    """A `Literal` field rules a record out before anything below it is converted."""
    members = []
    for member, tags in _tagged(choice):
        for name, allowed in tags:
            if name in value and value[name] not in allowed:
                break
        else:
            members.append(member)
    return members or _candidates(choice, dict)


@cache
def _tagged(choice: Any) -> list[tuple[Any, list[tuple[str, Collection[Any]]]]]:
    return [(member, _tags(_bare(member))) for member in _candidates(choice, dict)]


def _tags(member: Any) -> list[tuple[str, Collection[Any]]]:
    if is_custom(member):
        return list(member.tags().items()) if issubclass(member, Pydantic) else []
    if not (dataclasses.is_dataclass(member) or hasattr(member, "__required_keys__")):
        return []
    record: Any = msgspec.inspect.type_info(member)
    literal = msgspec.inspect.LiteralType
    return [(f.name, f.type.values) for f in record.fields if isinstance(f.type, literal)]


def _one_level(kept: Any) -> Any:
    if hasattr(kept, "__pydantic_serializer__"):
        written = plain(kept)
        read_as = {
            alias: getattr(kept, name)
            for name, field in getattr(kept, "__pydantic_fields__", {}).items()
            for alias in getattr(field.validation_alias, "choices", [field.validation_alias])
            if isinstance(alias, str)
        }
        return written | read_as if isinstance(written, dict) else written
    if hasattr(kept, "__dataclass_fields__"):
        return {name: getattr(kept, name, None) for name in kept.__dataclass_fields__}
    if isinstance(kept, dict) and not all(type(key) is str for key in kept):
        return dict(zip(plain(dict.fromkeys(kept)), kept.values(), strict=True))
    return plain(kept) if isinstance(kept, msgspec.Struct) else kept
