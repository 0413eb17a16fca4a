"""The `key=value` arguments of `coldcall call`, typed by the tool's input schema."""

import difflib
import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from coldcall.compiler.problems import suggest
from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.schema.subschemas import at_pointer
from coldcall.tooling.cli.main import CommandError
from coldcall.tooling.local.attaching import attached, takes_file

_TYPES = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


def find(name: str, tools: Iterable[Json]) -> Json:
    """The input schema of the tool with that name."""
    schemas: dict[str, Json] = {tool["name"]: tool["inputSchema"] for tool in tools}
    if name not in schemas:
        advice = suggest(name, schemas) if schemas else "There are none."
        raise CommandError(f"there is no tool {name!r}. {advice}")
    return schemas[name]


def any_among(options: Namespace) -> bool:
    words = [*(options.scopes or ()), *(options.groups or ())]
    return bool(options.pairs) or any("=" in word for word in words)


def reclaim(options: Namespace, schema: Json) -> None:
    """Take back the pairs that --scopes and --groups swallowed. A group, too, may hold a `=`."""
    parameters = schema.get("properties", {})
    for words in options.scopes or [], options.groups or []:
        for word in list(words):
            key, equals, _ = word.partition("=")
            if equals and difflib.get_close_matches(key, parameters, cutoff=0.7):
                words.remove(word)
                options.pairs.append(word)


def merged(given: Json, pairs: Iterable[str], schema: Json) -> Json:
    arguments = dict(given)
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not key or not equals:
            raise CommandError(f"{pair!r} is not key=value. Quote a value that has spaces.")
        if key in arguments:
            where = "both as a pair and in --json" if key in given else "twice"
            raise CommandError(f"{key} is given {where}. Give it once, and a list as JSON.")
        if complaint := mistyped(key, schema):
            raise CommandError(complaint)
        parameter = schema.get("properties", {}).get(key, schema.get("additionalProperties"))
        if takes_file(parameter):
            paths = _value(key, text, {"array"}) if text.startswith("[") else [text]
            arguments[key] = attached(paths if "items" in parameter else text)
        else:
            arguments[key] = _value(key, text, set(_types(parameter, schema)))
    return arguments


def mistyped(key: str, schema: Json) -> str | None:
    """Many servers ignore an unknown argument, so only a schema that invites more gets any."""
    known = schema.get("properties", {})
    closed = schema.get("additionalProperties", "properties" not in schema) is False
    elsewhere = schema.keys() & {"patternProperties", "allOf", "anyOf", "oneOf", "$ref"}
    if key in known or elsewhere or not closed:
        return None
    advice = suggest(key, known) if known else "It takes none."
    return f"the tool has no argument {key!r}. {advice}"


def _value(key: str, text: str, types: set[str]) -> Any:
    try:
        data = os.fsencode(text).decode().encode()
    except UnicodeError:
        raise CommandError(f"the value of {key} is not UTF-8 text.") from None
    may_be_text = not types or "string" in types
    try:
        value = codec.loads(data)
    except ValueError:
        if may_be_text:
            return text
        wanted = " or ".join(sorted(types))
        raise CommandError(
            f"{key} takes a JSON {wanted}, and {text!r} is not JSON. "
            """Write values like 3, true, '["a", "b"]' or '{"a": 1}'."""
        ) from None
    if "string" in types and _TYPES[type(value)] not in types - {"string", "null"}:
        return text
    return value


def _types(schema: Any, root: Json, followed: tuple[str, ...] = ()) -> Iterator[str]:
    """The JSON types that a schema names. The server judges the value itself."""
    if not isinstance(schema, dict):
        return
    named = schema.get("type", [])
    for name in [named] if isinstance(named, str) else named:
        yield "number" if name == "integer" else name
    for choice in [schema["const"]] if "const" in schema else schema.get("enum", ()):
        yield _TYPES[type(choice)]
    for keyword in "anyOf", "oneOf", "allOf":
        for branch in schema.get(keyword, ()):
            yield from _types(branch, root, followed)
    if (reference := schema.get("$ref", "")).startswith("#") and reference not in followed:
        with suppress(LookupError, TypeError, ValueError):
            yield from _types(at_pointer(root, reference), root, (*followed, reference))
