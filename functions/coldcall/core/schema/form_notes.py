"""What the page needs to know of a field, and an elicitation's schema has no place for."""

import dataclasses
import enum
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from coldcall.core.codec import Json
from coldcall.core.schema import patterns
from coldcall.core.schema.prose import prose


class RecordField(NamedTuple):
    annotation: Any
    factory: Callable[[], Any] | None = None


def declared(record: Any) -> dict[str, RecordField]:
    """A record's fields, under their names in its schema."""
    if fields := getattr(record, "__pydantic_fields__", None):
        return {
            info.validation_alias if isinstance(info.validation_alias, str) else name: RecordField(
                info.annotation,
                info.default_factory
                and partial(info.get_default, call_default_factory=True, validated_data={}),
            )
            for name, info in fields.items()
        }
    record, hints = typing.get_origin(record) or record, {}
    with suppress(NameError, TypeError):
        hints = typing.get_type_hints(record)
    described: Any = ()
    if hasattr(record, "__struct_fields__"):
        described = msgspec.structs.fields(record)
    elif dataclasses.is_dataclass(record):
        described = dataclasses.fields(record)
    found = {name: RecordField(hint) for name, hint in hints.items()}
    for field in described:
        factory = field.default_factory if callable(field.default_factory) else None
        found[getattr(field, "encode_name", field.name)] = RecordField(
            hints.get(field.name), factory
        )
    return found


def syntax(options: list[Json]) -> Json:
    """How the text of a field must be written, if all of its types agree on that."""
    texts = [option for option in options if option.get("type") == "string"]
    if len(texts) != 1 or (len(options) > 1 and texts[0].get("pattern") != patterns.DECIMAL):
        return {}
    return {key: texts[0][key] for key in ("pattern", "format") if key in texts[0]}


def naming(field: Json, values: list[Any], annotation: Any) -> Json:
    """Labels for the choices of an Enum, whose own name is no label for the field."""
    enums = list(_enums(annotation))
    if not (enums and values):
        return {}
    labels = {member.value: prose(member) for each in enums for member in each}
    notes: Json = {"enumNames": [labels.get(value) or prose(value) for value in values]}
    return notes | {"title": ""} if field.get("title") in [e.__name__ for e in enums] else notes


def _enums(annotation: Any) -> Iterator[type[enum.Enum]]:
    annotation = getattr(annotation, "__value__", annotation)
    if isinstance(annotation, enum.EnumType):
        yield typing.cast(type[enum.Enum], annotation)
    elif isinstance(annotation, enum.Enum):
        yield type(annotation)
    for argument in typing.get_args(annotation):
        yield from _enums(argument)
