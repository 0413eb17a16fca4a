"""Mends one schema that is in an older dialect, or has a slip whose meaning is plain.

A constraint that cannot be used is left to the service, with a warning.
"""

import json
from contextlib import suppress
from functools import cache
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.schema import patterns
from coldcall.core.schema.subschemas import walk
from coldcall.features.openapi.build.document import Document

_FLAGS = {
    *("required", "explode", "nullable", "x-nullable", "readOnly", "writeOnly", "deprecated"),
    *("uniqueItems", "additionalProperties", "exclusiveMinimum", "exclusiveMaximum"),
}
_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_COUNTS = {bound + what for bound in ("min", "max") for what in ("Length", "Items", "Properties")}
_NUMBERS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_TYPES = {name: name for name in ("string", "number", "integer", "boolean", "array", "object")} | {
    **dict.fromkeys(("int", "long", "int32", "int64"), "integer"),
    **dict.fromkeys(("float", "double"), "number"),
    **dict.fromkeys(("null", "none"), "null"),
    "bool": "boolean",
    "file": "string",
}
_KINDS: dict[str, Any] = {
    **dict.fromkeys(_COUNTS, int),
    **dict.fromkeys(_NUMBERS, int | float),
    **dict.fromkeys(("readOnly", "writeOnly", "deprecated", "uniqueItems"), bool),
    **dict.fromkeys(("title", "description", "format", "pattern"), str),
    **dict.fromkeys(("enum", "required", "examples"), list),
}
_MAY_BE_NULL = {"default", "const", "example"}
_MAY_REFER = {"title", "description", "enum", "required", "properties"}


def flag(value: Any) -> Any:
    return _WORDS.get(value.lower(), value) if isinstance(value, str) else value


def with_flags(node: Json) -> Json:
    return node | {key: flag(node[key]) for key in node.keys() & _FLAGS}


def mended(document: Document, schema: Json) -> Json:
    node = {k: v for k, v in with_flags(schema).items() if v is not None or k in _MAY_BE_NULL}
    node |= {key: document.follow(node[key]) for key in node.keys() & _MAY_REFER}
    if node.get("x-nullable") is True:
        node["nullable"] = True
    _mend_properties(node)
    _mend_items(node, document.is_before_3_1)
    _mend_values(node)
    unusable = [key for key in node if not _is_usable(key, node[key])]
    for key in unusable:
        value = json.dumps(node.pop(key))
        document.warnings.append(f"{key}: {value:.80} cannot be used, and is left to the service.")
    if "patternProperties" in unusable:
        node["additionalProperties"] = True
    _mend_type(node)
    return node


def _mend_properties(node: Json) -> None:
    """Draft 3 wrote `required: true` on the property itself, and people still do."""
    if isinstance(node.get("required"), bool):
        del node["required"]
    if isinstance(node.get("required"), str):
        node["required"] = [node["required"]]
    if isinstance(node.get("required"), list):
        node["required"] = [str(name) for name in node["required"]]
    if isinstance(members := node.get("properties"), dict):
        node["properties"] = {name: {} if each is None else each for name, each in members.items()}
        for name, member in members.items():
            if isinstance(member, dict) and flag(member.get("required")) is True:
                node["required"] = [*node.get("required", ()), name]


def _mend_items(node: Json, is_before_3_1: bool) -> None:
    """Before 3.1 OpenAPI had no tuples, and a list there is written to mean a choice."""
    if isinstance(node.get("items"), list):
        listed, rest = node.pop("items"), node.pop("additionalItems", {})
        if listed and is_before_3_1:
            node["items"] = {"anyOf": listed}
        elif listed:
            node |= {"prefixItems": listed, "items": rest}


def _mend_values(node: Json) -> None:
    """What a pair of quotes too many, or too few, has changed."""
    for key in node.keys() & (_COUNTS | _NUMBERS):
        if isinstance(node[key], str):
            with suppress(ValueError):
                node[key] = json.loads(node[key])
        if key in _COUNTS and isinstance(node[key], float) and node[key].is_integer():
            node[key] = int(node[key])
    for key in node.keys() & {"title", "description"}:
        if isinstance(node[key], int | float):
            node[key] = str(node[key])
    if node.get("type") == "string" and isinstance(node.get("enum"), list):
        node["enum"] = [json.dumps(v) if isinstance(v, int | float) else v for v in node["enum"]]
    if isinstance(named := node.get("examples"), dict):
        node["examples"] = [v.get("value", v) if isinstance(v, dict) else v for v in named.values()]
    if isinstance(node.get("pattern"), str):
        node["pattern"] = patterns.portable(node["pattern"])


def _mend_type(node: Json) -> None:
    if node.get("type") == "file":
        node["format"] = "binary"
    if isinstance(node.get("type"), list):
        node["type"] = list(dict.fromkeys(_TYPES[str(name).lower()] for name in node["type"]))
    elif "type" in node:
        node["type"] = _TYPES[node["type"].lower()]


def _is_usable(key: str, value: Any) -> bool:
    if not isinstance(value, _KINDS.get(key, object)):
        return False
    match key:
        case "type":
            names = value if isinstance(value, list) and value else [value]
            return all(str(name).lower() in _TYPES for name in names)
        case "pattern":
            return _compiles(value)
        case "patternProperties":
            return all(map(_compiles, value))
        case "not" if isinstance(value, dict):  # Without its pattern, it would refuse far more.
            return all(_compiles(str(each.get("pattern", ""))) for each in walk(value))
        case "enum" | "allOf" | "anyOf" | "oneOf":
            return bool(value)
        case "multipleOf":
            return bool(value > 0)
    return key not in _COUNTS or value >= 0


@cache
def _compiles(pattern: str) -> bool:
    return patterns.matcher(pattern) is not None
