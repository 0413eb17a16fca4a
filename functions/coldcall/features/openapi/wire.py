"""From a model's arguments to a request's target and headers. Each value stays in its place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from coldcall.core import codec
from coldcall.core.codec import Json, as_text
from coldcall.core.protocol.errors import ToolError
from coldcall.features.openapi.target import Route, Style
from coldcall.features.upstream.credentials import FORM as FORM

BYTES = "application/octet-stream"
JSON_PATCH = "application/json-patch+json"
VARIABLE = re.compile(r"\{([^{}]+)\}")
DELIMITERS = {"form": ",", "spaceDelimited": " ", "pipeDelimited": "|"}

_USUAL = Style()


def target(route: Route, arguments: Json) -> str:
    def fill(found: re.Match[str]) -> str:
        variable = route.variables[found[1]]
        return _path_value(found[1], arguments[variable.argument], variable)

    path = VARIABLE.sub(fill, route.path)
    # A server may decode %2F first, so a dot segment between encoded slashes counts too.
    if not {".", ".."}.isdisjoint(unquote(path).split("/")):
        raise ToolError("A path variable cannot be . or .., or have either between slashes.")
    if any(re.fullmatch(_pattern(other), unquote(path), re.S | re.I) for other in route.shadowed):
        raise ToolError("That path belongs to another operation, which this tool cannot call.")
    given = arguments.get("query", {}) if route.has_query else {}
    if route.fixed or route.withheld:
        _refuse_kept_keys(route, given)
    query = form(given | route.fixed, route.query)
    return f"{path}?{query}" if query else path


def headers(route: Route, arguments: Json) -> dict[str, str]:
    given = arguments.get("headers", {}) if route.headers else {}
    values = route.usual_headers | {name: given[name] for name in given if given[name] is not None}
    return {
        name: _header_value(name, value, route.headers.get(name, _USUAL))
        for name, value in values.items()
    }


def fields(name: str, value: Any, how: Style) -> list[tuple[str, str]]:
    """The names and texts that a form would carry for one value."""
    return [(key, unquote(encoded)) for key, encoded in _pairs(name, value, how)]


def spells(key: str, name: str) -> bool:
    """Whether a service that reads brackets would take `key` for all or part of `name`."""
    name = name.removesuffix("[]")
    return key == name or key.startswith(f"{name}[")


def refuse_if_kept(key: str, kept: Iterable[str]) -> None:
    if any(spells(key, name) for name in kept):
        raise ToolError(f"{key} is fixed by this tool, and cannot be given.")


def _refuse_kept_keys(route: Route, given: Json) -> None:
    """An object's keys become parameters, and could spell one that the author has kept."""

    def keys(name: str, value: Any) -> set[str]:
        return {key for key, _ in _pairs(name, value, route.query.get(name, _USUAL))}

    fixed = set(route.fixed).union(*(keys(*pair) for pair in route.fixed.items()))
    for name in given.keys() - route.fixed.keys():
        for key in keys(name, given[name]):
            refuse_if_kept(key, fixed if key == name else fixed.union(route.withheld))


def _pattern(path: str) -> str:
    parts = enumerate(VARIABLE.split(path.rstrip("/")))
    written = (
        (".+" if p.endswith("+") else "[^/]+") if at % 2 else re.escape(unquote(p))
        for at, p in parts
    )
    return "".join(written) + "/?"


def _header_value(name: str, value: Any, how: Style) -> str:
    value = _spelled(value, how)
    if how.explode and isinstance(value, dict):
        value = [f"{key}={as_text(item)}" for key, item in value.items()]
    words = _words(value)
    if isinstance(value, dict | list) and any("," in word for word in words):
        raise ToolError(f"An item of {name} cannot contain ',', which separates them.")
    line = ",".join(words)
    if not (line.isascii() and line.isprintable()):
        raise ToolError(f"The header {name} can hold only printable ASCII, on one line.")
    return line.strip()


def _path_value(name: str, value: Any, how: Style) -> str:
    value = _spelled(value, how)
    words, greedy = _words(value), name.endswith("+")
    if not words or any(not word or "\\" in word for word in words):
        raise ToolError(f"{how.argument} must not be empty, or contain a backslash.")
    # Encoding is not always enough: many servers decode %2F before they choose a route.
    if not (greedy or how.slashes) and any("/" in word for word in words):
        raise ToolError(
            f"{how.argument} must not contain a slash, unless the tool's author sets allow_slashes."
        )
    if any(word.startswith("/") or "//" in word for word in words):
        raise ToolError(f"{how.argument} must not start with a slash, or have two in a row.")
    if greedy and isinstance(value, str):
        return quote(value, safe="/")
    lead, separator = {"label": (".", "."), "matrix": (";", ";")}.get(how.style, ("", ","))
    named = f"{_escape(name)}=" if how.style == "matrix" else ""
    if not how.explode:
        return lead + named + ",".join(map(_escape, words))
    if isinstance(value, dict):
        return lead + separator.join(f"{_escape(key)}={_escape(value[key])}" for key in value)
    return lead + separator.join(named + _escape(word) for word in words)


def form(values: Json, styles: Mapping[str, Style]) -> str:
    return "&".join(
        f"{_escape(key)}={encoded}"
        for name, value in values.items()
        if value is not None
        for key, encoded in _pairs(name, value, styles.get(name, _USUAL))
    )


def _pairs(name: str, value: Any, how: Style) -> Iterator[tuple[str, str]]:
    value = _spelled(value, how)
    if not isinstance(value, dict | list):
        yield name, _escape(value)
    elif how.style == "deepObject" or (
        isinstance(value, dict) and how.explode and how.keys is None
    ):
        # An object's keys become parameters only where the document lists them.
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if re.search(r"[][]", str(key)):
                raise ToolError(f"A key of {name} cannot contain a square bracket.")
            if item is not None:
                yield from _pairs(f"{name}[{key}]", item, how)
    elif how.explode and isinstance(value, dict):
        for key in filter(lambda key: value[key] is not None, value):
            yield from _pairs(key, value[key], _USUAL)
    elif how.explode:
        yield from ((name, _escape(item)) for item in value)
    else:
        delimiter, words = DELIMITERS[how.style], _words(value)
        if any(delimiter in word for word in words):
            raise ToolError(
                f"An item of {name} cannot contain {delimiter!r}, which separates them."
            )
        yield name, quote(delimiter, safe=",").join(map(_escape, words))


def _spelled(value: Any, how: Style) -> Any:
    return codec.dumps(value).decode() if how.style == "json" else value


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [part for pair in value.items() for part in pair]
    return [as_text(item) for item in value] if isinstance(value, list) else [as_text(value)]


def _escape(value: Any) -> str:
    return quote(as_text(value), safe="")
