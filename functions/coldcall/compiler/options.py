"""Checks a decorator's options, and writes the parts that every kind of entry has."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from coldcall.compiler import rates
from coldcall.compiler.problems import Unusable, suggest
from coldcall.core.api.options import PromptOptions, ResourceOptions, ToolOptions
from coldcall.core.codec import Json
from coldcall.core.content.blocks import present
from coldcall.core.manifest.entries import Access, Policy
from coldcall.core.manifest.settings import Settings
from coldcall.core.schema import encoding


def table(declared: type, **looser: Any) -> dict[str, Any]:
    """By name, the type that each option is checked against. A function is checked by its user."""
    hints = get_type_hints(declared, include_extras=True)
    return {name: _without_functions(hint) for name, hint in hints.items()} | looser


def _without_functions(hint: Any) -> Any:
    if get_origin(hint) is Mapping:
        return dict[get_args(hint)[0], _without_functions(get_args(hint)[1])]  # type: ignore[misc]
    origins: list[object] = [get_origin(part) for part in (hint, *get_args(hint))]
    return Any if Callable in origins else hint


TOOL, PROMPT, RESOURCE = table(ToolOptions), table(PromptOptions), table(ResourceOptions, uri=str)

_SCOPE = re.compile(r"[!#-\[\]-~]+")  # RFC 6749, section 3.3
_UNSET = "A build does not read .env, so a variable's value belongs under [tool.coldcall.env]."


class _Icon(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, rename="camel"):
    src: str
    mime_type: str | None = None
    sizes: list[str] | None = None
    theme: Literal["light", "dark"] | None = None


def check(given: Mapping[str, Any], allowed: Mapping[str, Any]) -> Json:
    """The options that are set, each with its declared type."""
    options = {}
    for name, value in given.items():
        if name not in allowed:
            raise Unusable(f"there is no option {name!r}. {suggest(name, allowed)}")
        if name == "groups":
            options[name] = _groups(value)
        elif value is not None:
            options[name] = _convert(name, value, allowed[name])
    return options


def check_scopes(declared: Mapping[str, Any]) -> None:
    """One item under `publish` may have none, to be rid of those that the rest need."""
    if "scopes" in declared and not declared["scopes"]:
        raise Unusable(f"scopes is empty, so it limits nobody. Name one, or remove it. {_UNSET}")


def _groups(value: Any) -> Any:
    if isinstance(value, str) and value not in ("", "*"):
        raise Unusable(f"groups must be a list, as in groups=[{value!r}].")
    groups = _convert("groups", value or [], TOOL["groups"])
    if not groups or not all(group.strip() for group in groups):
        remedy = 'Name each group, or write groups="*" to admit all.'
        raise Unusable(f"groups is empty, or holds an empty name. {remedy} {_UNSET}")
    return groups


def reading_policy(options: Json, settings: Settings) -> Policy:
    """What the options of a prompt or a resource say."""
    rules, scope = access(options), options.get("cache_scope", "private")
    if scope == "public" and (rules.scopes or rules.groups):
        raise Unusable("a public cache would show it to everyone. Remove cache_scope.")
    return Policy(
        rules,
        completion_limit=rates.parse(settings.rate_limit or "none"),
        cache_seconds=options.get("cache_seconds", 0),
        cache_scope=scope,
    )


def access(options: Json) -> Access:
    scopes, any_group = frozenset(options.get("scopes", ())), options.get("groups") == "*"
    groups = frozenset(() if any_group else options.get("groups", ()))
    if wrong := sorted(scope for scope in scopes if not _SCOPE.fullmatch(scope)):
        raise Unusable(f"{wrong[0]!r} cannot be a scope. List each apart, in ASCII without spaces.")
    if options.get("anonymous") and (scopes or groups):
        raise Unusable("anonymous=True opens it to everyone. Remove that, or scopes and groups.")
    return Access(scopes, groups, options.get("anonymous", False), any_group)


def icons(given: Iterable[Any]) -> list[Json]:
    whole = [{"src": icon} if isinstance(icon, str) else icon for icon in given]
    return list(msgspec.to_builtins(_convert("icons", whole, list[_Icon])))


def definition(name: str, docstring: str, options: Json) -> Json:
    return present(
        name=name,
        title=options.get("title"),
        description=options.get("description", docstring).strip() or None,
        icons=icons(options.get("icons", ())) or None,
        _meta=as_json("meta", options.get("meta")),
    )


def as_json(option: str, value: Any) -> Any:
    try:
        data = encoding.plain(value)
        encoding.text(data)
    except encoding.Unencodable as error:
        raise Unusable(f"{option} must be JSON, but {error}.") from None
    return data


def _convert(option: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Unusable(f"the option {option} is not usable: {error}.") from None
