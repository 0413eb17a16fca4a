"""The fields that a record's class declares, whichever library made it."""

import dataclasses
import sys
import typing
from functools import cache
from typing import Any, NamedTuple, get_args, get_origin

_MARKS = (
    *("__pydantic_fields__", "__dataclass_fields__", "__struct_fields__"),
    *("__attrs_attrs__", "__required_keys__"),
)


class Member(NamedTuple):
    key: str
    """Its name in a result."""
    hint: Any
    required: bool


def is_record(kind: Any) -> bool:
    return isinstance(kind, type) and _is_marked(kind)


@cache
def _is_marked(kind: type) -> bool:
    """A missing attribute of a pydantic class is slow to look up."""
    return any(hasattr(kind, mark) for mark in _MARKS)


def mentioned_in(hint: Any, seen: tuple[Any, ...] = ()) -> bool:
    """Whether an annotation has a record anywhere in it."""
    kind = get_origin(hint) or hint
    if is_record(kind):
        return True
    inner = list(get_args(hint))
    if kind not in seen:
        inner += filter(None, [meaning(kind)])
        inner += hints(kind).values() if is_named_tuple(kind) else ()
    return any(mentioned_in(part, (*seen, kind)) for part in inner)


def meaning(kind: Any) -> Any:
    """What a `type` statement or a `NewType` stands for. None for anything else."""
    if type(kind).__name__ == "TypeAliasType":
        return kind.__value__
    return kind.__supertype__ if isinstance(kind, typing.NewType) else None


def is_named_tuple(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")


@cache
def hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind)


@cache
def members(record: Any) -> dict[str, Member]:
    """By their names in Python."""
    if hasattr(record, "__pydantic_fields__"):
        computed = record.__pydantic_decorators__.computed_fields
        return {
            name: Member(f.serialization_alias or name, f.annotation, f.is_required())
            for name, f in record.__pydantic_fields__.items()
            if not f.exclude
        } | {name: _computed(name, each) for name, each in computed.items()}
    if hasattr(record, "__struct_fields__"):
        fields = sys.modules["msgspec"].structs.fields(record)
        return {f.name: Member(f.encode_name, hints(record)[f.name], f.required) for f in fields}
    if hasattr(record, "__attrs_attrs__"):
        nothing = sys.modules["attr"].NOTHING
        required = {f.name: f.default is nothing for f in record.__attrs_attrs__}
    elif dataclasses.is_dataclass(record):
        required = {
            f.name: f.default is f.default_factory is dataclasses.MISSING
            for f in dataclasses.fields(record)
        }
    else:
        required = {name: name in record.__required_keys__ for name in hints(record)}
    return {name: Member(name, hints(record).get(name, Any), required[name]) for name in required}


def _computed(name: str, declared: Any) -> Member:
    hint = declared.info.return_type
    if type(hint).__name__ == "PydanticUndefinedType":
        hint = typing.get_type_hints(declared.func).get("return", Any)
    return Member(declared.info.alias or name, hint, False)
