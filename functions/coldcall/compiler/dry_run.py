"""Makes the validators and converters that a call will make, so that none fails only then."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from coldcall.core.codec import Json
from coldcall.core.functions.target import FunctionTarget
from coldcall.core.manifest.entries import Entry
from coldcall.core.schema import parameters
from coldcall.core.schema.annotations import Adapter
from coldcall.core.schema.arguments import validated_part
from coldcall.core.schema.converting import is_custom
from coldcall.core.schema.unions import Choice
from coldcall.core.schema.validation import compile_all


def errors(entry: Entry, function: Callable[..., Any]) -> list[str]:
    target, schema, found = entry.target, entry.input_schema, []
    schemas = [("input", validated_part(schema, target.input.engine), target.input.engine)]
    if entry.output_schema:
        schemas.append(("result", entry.output_schema, target.output.engine))
    for side, checked, engine in schemas:
        if engine != "unchecked" and (cause := _compile(json.dumps(checked), engine)):
            found.append(
                f"the {side} of {entry.name} could never be checked, since {cause}. "
                "Correct its types and constraints."
            )
    converted = target.binding.converted if isinstance(target, FunctionTarget) else ()
    hints = parameters.hints(function) if converted else {}
    for name in converted:
        try:
            _convert(hints[name], is_sent=name in _names(schema))
        except Exception as error:  # pydantic and msgspec each raise several kinds.
            cause = str(error).partition("\n")[0].rstrip(".")
            found.append(
                f"parameter {name!r} has a type that JSON cannot be converted to: {cause}. "
                "Use JSON's own types, and convert the value in the function."
            )
    return found


@lru_cache(maxsize=4096)
def _compile(schema: str, engine: str) -> str | None:
    try:
        compile_all(json.loads(schema), engine)
    except ValueError as error:
        return str(error)
    return None


def _names(schema: Json) -> set[str]:
    return {*schema.get("properties", ()), *schema.get("required", ())}


def _convert(hint: Any, is_sent: bool) -> None:
    """Beside a hand-written schema, a parameter that no caller sends can have any type."""
    adapter = Adapter("convert")
    kinds = [adapter.adapt(hint)]
    if not is_sent:
        return
    for custom in adapter.customs:
        kinds += custom.members if issubclass(custom, Choice) else ()
    unknown: list[type] = []

    def note(custom: type) -> Json:
        unknown.extend(() if is_custom(custom) else [custom])
        return {"type": "object"}

    for kind in kinds:
        msgspec.json.Decoder(kind)
    with suppress(TypeError):  # Only the visit to each class matters, and not the schema.
        msgspec.json.schema_components(kinds, schema_hook=note)
    if unknown:
        raise TypeError(f"{unknown[0].__name__} has no JSON form")
