"""A value as a person would write it, for the text of a question."""

import dataclasses
import enum
from collections.abc import Mapping
from string import Formatter
from typing import Any

from coldcall.core.schema.encoding import plain


class Prose(Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        return format(value, spec) if spec and value is not None else prose(value)


def prose(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return _label(value)
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    if isinstance(value, Mapping):
        return ", ".join(f"{prose(key)}: {_part(value[key])}" for key in value) or "none"
    if isinstance(value, set | frozenset):
        return ", ".join(sorted(map(_part, value))) or "none"
    if isinstance(value, list | tuple):
        return ", ".join(map(_part, value)) or "none"
    return prose(plain(value)) if _is_record(value) else str(value)


def _part(value: Any) -> str:
    """One item must not read as two."""
    words = prose(value)
    if isinstance(value, str):
        return f"“{words}”" if "," in words or not words else words
    return f"({words})" if "," in words else words


def _label(member: enum.Enum) -> str:
    """Its value where that is words already, and otherwise its name."""
    value = member.value
    if isinstance(value, str) and (" " in value or value.upper() == member.name.upper()):
        return value.replace("_", " ")
    return member.name.replace("_", " ").capitalize()


def _is_record(value: Any) -> bool:
    kind = type(value)
    marks = ("__struct_fields__", "__pydantic_fields__")
    return dataclasses.is_dataclass(kind) or any(hasattr(kind, mark) for mark in marks)
