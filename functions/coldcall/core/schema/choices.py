"""The order in which choices were written, which msgspec sorts away and a reader relies on."""

import enum
import typing
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from coldcall.core.codec import Json
from coldcall.core.schema.subschemas import walk


def order_as_written(schemas: list[Json], annotation: Any) -> None:
    """Reorder, in place, each `enum` of the schemas that msgspec made for an annotation."""
    written = list(_written(annotation, "", set()))
    fields = {
        id(inner): name
        for schema in schemas
        for name, member in schema.get("properties", {}).items()
        for inner in walk(member)
    }
    for node in (node for schema in schemas for node in walk(schema) if "enum" in node):
        name, values = fields.get(id(node), node.get("title", "")), set(node["enum"])
        # The same choices can be written in two orders, so those under the same name come first.
        closest = sorted(written, key=lambda each: (set(each[1]) != values, each[0] != name))
        order = dict.fromkeys(value for _, choices in closest for value in choices)
        rank = {value: at for at, value in enumerate(order)}
        node["enum"].sort(key=lambda value: rank.get(value, len(rank)))


def _written(annotation: Any, name: str, seen: set[int]) -> Iterator[tuple[str, list[Any]]]:
    """Each list of choices, with the name of the Enum or field that has it."""
    named = get_origin(annotation) or annotation
    if named is Literal:
        yield name, [getattr(value, "value", value) for value in get_args(annotation)]
        return
    if isinstance(named, enum.EnumType):
        yield named.__name__, [member.value for member in named.__members__.values()]  # type: ignore[var-annotated]
        return
    for argument in get_args(annotation):
        yield from _written(argument, name, seen)
    if id(named) not in seen:
        seen.add(id(named))
        if isinstance(named, type) and not hasattr(named, "__pydantic_validator__"):
            with suppress(NameError):  # Not a record that msgspec read, then.
                for field, hint in typing.get_type_hints(named).items():
                    yield from _written(hint, field, seen)
        elif inner := getattr(named, "__value__", None) or getattr(named, "__supertype__", None):
            yield from _written(inner, name, seen)
