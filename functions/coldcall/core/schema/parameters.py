"""A function's parameters: their types, their converters, and defaults given as a `Field`."""

import inspect
import sys
import typing
from collections.abc import Callable, Iterable
from functools import partial
from typing import Annotated, Any, get_args, get_origin

from coldcall.core.schema.annotations import Adapter
from coldcall.core.schema.converting import converter


def hints(function: Any) -> dict[str, Any]:
    """A function's annotations, resolved in its own module, with a default `Field` folded in."""
    found = typing.get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        if name in found and is_field(parameter.default):
            found[name] = Annotated[found[name], parameter.default]
    for name, hint in found.items():
        # FastAPI's Query and Body are fields too. A plain one beside them hands them to pydantic.
        if any(is_field(extra) and type(extra).__name__ != "FieldInfo" for extra in _extras(hint)):
            found[name] = Annotated[hint, sys.modules["pydantic"].Field()]
    return found


def converters(function: Any, names: Iterable[str]) -> dict[str, Callable[[Any], Any]]:
    declared, adapter = hints(function), Adapter("convert")
    return {name: converter(adapter.adapt(declared[name])) for name in names}


def field_defaults(function: Any) -> dict[str, Callable[[], Any]]:
    """For `limit: int = Field(20)`, where Python's own default would be the `Field` itself."""
    fields = {name: default_field(hint) for name, hint in hints(function).items()}
    return {
        name: partial(f.get_default, call_default_factory=True) for name, f in fields.items() if f
    }


def default_field(hint: Any) -> Any:
    return next((e for e in _extras(hint) if is_field(e) and not e.is_required()), None)


def aliases(hint: Any) -> list[str]:
    """The names that a `Field` gives a parameter. A path into another argument is not one."""
    for field in filter(is_field, reversed(_extras(hint))):
        if alias := field.validation_alias or field.alias:
            return [name for name in getattr(alias, "choices", [alias]) if isinstance(name, str)]
    return []


def is_field(value: object) -> bool:
    return any(base.__name__ == "FieldInfo" for base in type(value).__mro__)


def _extras(hint: Any) -> tuple[Any, ...]:
    return get_args(hint)[1:] if get_origin(hint) is Annotated else ()
