"""What a parameter's annotation and default hold besides its type."""

import dataclasses
import types
import typing
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from coldcall.core.content import sdk
from coldcall.core.schema import defaults

# What other frameworks put on a parameter to say that they, and not the caller, supply its value.
_INJECTORS = {
    "fastapi": {"Depends", "Header", "Cookie"},
    "fast_depends": {"Depends", "Dependant"},
    "mcp": {"Resolve"},
    "fastmcp": {"Dependency"},
    "docket": {"Dependency"},
    "uncalled_for": {"Dependency"},
    "dependency_injector": {"_Marker"},
}
_RECORD_MARKS = ("__dataclass_fields__", "__required_keys__", "__struct_fields__", "_fields")


def complaint(hint: Any, default: Any) -> str | None:
    """Why a parameter that was written for another framework cannot work here."""
    if isinstance(default, dataclasses.Field):
        return "has a dataclass's field() as its default. Write the value itself."
    for part in [default, *_parts(hint, set())]:
        if isinstance(part, type) and any(name.endswith("Context") for name in sdk.names(part)):
            return (
                f"has the Context of {part.__module__}, which the caller would have to send. "
                "Use `from coldcall import Context`."
            )
        if any(
            base.__name__ in _INJECTORS.get(base.__module__.split(".")[0], ())
            for base in type(part).__mro__
        ):
            return (
                f"uses {type(part).__module__}.{type(part).__name__}, which coldcall does not run, "
                "so the caller could choose the value. Remove the parameter, and work the value "
                "out in the function, from ctx.caller or from ctx.state."
            )
    return None


def has_description(hint: Any) -> bool:
    """Whether the annotation describes this parameter, as a class's own docstring does not."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return has_description(arguments[0]) or any(
            isinstance(extra, str) or getattr(extra, "description", None) for extra in arguments[1:]
        )
    if origin in (Union, types.UnionType):
        return any(map(has_description, arguments))
    return _is_alias(hint) and has_description(hint.__value__)


def shares_defaults(hint: Any) -> bool:
    """Whether a record in the annotation gives one mutable default to all its instances."""
    return any(
        defaults.is_mutable(default)
        for part in _parts(hint, set())
        if isinstance(part, type)
        for default in _field_defaults(part)
        # pydantic copies each default that has no hash.
        if not hasattr(part, "__pydantic_validator__") or isinstance(default, Hashable)
    )


def _parts(hint: Any, seen: set[Any]) -> Iterator[Any]:
    """Every type and marker in an annotation, with the fields and defaults of its records."""
    yield hint
    inner: list[Any] = []
    if origin := get_origin(hint):
        inner = [] if origin is Literal else [origin, *get_args(hint)]
    elif (isinstance(hint, type) or _is_alias(hint)) and hint not in seen:
        seen.add(hint)
        if _is_alias(hint):
            inner = [hint.__value__]
        elif hasattr(hint, "__pydantic_fields__"):
            for field in hint.__pydantic_fields__.values():
                inner += [field, field.annotation, field.default, *field.metadata]
        elif any(hasattr(hint, mark) for mark in _RECORD_MARKS):
            inner = _field_defaults(hint)
            with suppress(Exception):  # Deriving its schema reports that.
                inner += typing.get_type_hints(hint, include_extras=True).values()
    for part in inner:
        yield from _parts(part, seen)


def _field_defaults(record: type) -> list[Any]:
    if hasattr(record, "__pydantic_fields__"):
        return [field.default for field in record.__pydantic_fields__.values()]
    if dataclasses.is_dataclass(record):
        return [field.default for field in dataclasses.fields(record)]
    named = getattr(record, "_field_defaults", {})
    return [*named.values(), *getattr(record, "__struct_defaults__", ())]


def _is_alias(hint: Any) -> bool:
    return type(hint).__name__ == "TypeAliasType"
