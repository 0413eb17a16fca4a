"""From `mount(...)` to an entry for each thing of the server's that it publishes."""

import os
import sys
from collections.abc import Mapping
from typing import Any, Literal

from coldcall.api.declarations import declared_in
from coldcall.api.loading import PACKAGE
from coldcall.codec import Json
from coldcall.compiler import definitions, options, services, templates
from coldcall.compiler.problems import Report, Unusable, suggest
from coldcall.compiler.scan import Found
from coldcall.compiler.survey import Survey, survey
from coldcall.executors.mounted import hosts
from coldcall.manifest.entries import NAMED_BY, Entry, Kind
from coldcall.manifest.targets import Check, MountTarget
from coldcall.schema.validation import compile_all

_FOR_TOOLS = ("confirm", "confirm_fallback", "rate_limit", "background", "pinned")
_SHARED: dict[str, Any] = options.ACCESS | {name: options.TOOL[name] for name in _FOR_TOOLS}
_SHARED["replay_questions"] = bool | Literal["input_required"]
_ONE: dict[str, Any] = _SHARED | {"description": str}
_BY_KIND: dict[str, dict[str, Any]] = {
    "a server object": {},
    "command=": {
        "command": list[Any],
        "env": dict[str, str],
        "secret_env": dict[str, str],
        "aws_credentials": bool,
    },
    "url=": {"url": str} | services.OPTIONS,
}
_ALL = _SHARED | {"prefix": str, "shared": bool}
_ALL |= {"publish": Literal["*"] | list[str] | dict[str, dict[str, Any]]}


def entries(found: Found, report: Report) -> list[Entry]:
    given = _options(found)
    root = os.path.dirname(sys.modules[PACKAGE].__path__[0])
    surveyed = survey(found.declaration, root)
    has = [
        (kind, str(definition.get(NAMED_BY[kind])), definition)
        for kind, listed in surveyed.definitions.items()
        for definition in listed
    ]
    if not has:
        raise Unusable(
            "the server lists nothing. If it needs settings to do so, give them in env=, or for a "
            "server object under [tool.coldcall.env] in pyproject.toml."
        )
    _check_names(given["publish"], [(kind, name) for kind, name, _ in has], report)

    made = []
    for kind, name, definition in has:
        if hosts.published_as(given["publish"], kind, name):
            try:
                made.append(_entry(found, given, surveyed, kind, definition))
            except Unusable as error:
                report.errors.append(f"{name}: {error} Or leave it out of publish.")
    return made


def _check_names(publish: Any, has: list[tuple[Kind, str]], report: Report) -> None:
    names = {name for _, name in has}
    if not publish:
        raise Unusable(
            f'publish names nothing. Give "*", or choose from: {", ".join(sorted(names))}.'
        )
    qualified = {hosts.QUALIFIERS[kind] + name: name for kind, name in has}
    for item in sorted({*publish} - {"*"}):
        fits = sorted(repr(full) for full, name in qualified.items() if item in (full, name))
        if not fits:
            report.errors.append(f"the server has no {item!r}. {suggest(item, names)}")
        elif len(fits) > 1:
            raise Unusable(f"{item!r} names more than one thing. Write {' or '.join(fits)}.")


def _options(found: Found) -> Json:
    mount = found.declaration
    chosen = [mount.subject is not None, "command" in mount.options, "url" in mount.options]
    if sum(chosen) != 1:
        raise Unusable(f"give it exactly one of {', '.join(_BY_KIND)}.")
    kind = list(_BY_KIND)[chosen.index(True)]
    for other, own in _BY_KIND.items():
        for name in own.keys() & mount.options.keys() if other != kind else ():
            raise Unusable(f"the option {name} is for a mount with {other}.")
    if isinstance(mount.subject, str) or isinstance(mount.options.get("command"), str):
        raise Unusable('write a command as command=["program", "argument"], and a URL as url=.')
    if isinstance(publish := mount.options["publish"], str) and publish != "*":
        raise Unusable(f'publish must be "*", a mapping, or a list, as in ["{publish}"].')
    given = options.check(mount.options, _ALL | _BY_KIND[kind])
    if "publish" not in given or given.get("command") == []:
        raise Unusable("neither publish nor command can be empty.")
    services.check(given, found.settings)
    if "url" in given and not given["url"].startswith(("https://", "http://")):
        raise Unusable("url must start with https://.")
    if isinstance(given["publish"], Mapping):
        given["publish"] = {
            name: options.check(own, _ONE) for name, own in given["publish"].items()
        }
    others = [each for each in declared_in(sys.modules[found.module]) if each.role == "mount"]
    if [*map(hosts.key, others)].count(hosts.key(mount)) > 1:
        raise Unusable("this line mounts several servers alike. Give each its own prefix.")
    return given


def _entry(found: Found, mounted: Json, surveyed: Survey, kind: Kind, listed: Json) -> Entry:
    name = listed[NAMED_BY[kind]]
    given = hosts.options_for(mounted, kind, name)
    # Nothing in a definition shows how it asks, and the SDK serves each way in one era only.
    replays = given.get("replay_questions")
    waits = replays is True or (not replays and True in hosts.shared_replays(mounted))
    # `execution` would offer a client the server's own tasks, which are not passed on.
    definition = {key: value for key, value in listed.items() if key != "execution"}
    definition |= {"description": given["description"]} if "description" in given else {}
    target = MountTarget(
        found.declared._replace(key=hosts.key(found.declaration)),
        name,
        (waits and surveyed.session_revision) or surveyed.revision,
        program=os.fspath(mounted["command"][0]) if "command" in mounted else None,
    )
    if kind in ("tools", "prompts"):
        definition["name"] = given.get("prefix", "") + name
    if kind == "tools":
        if not isinstance(definition.get("inputSchema"), dict):
            raise Unusable("the server gives it no inputSchema.")
        if "confirm" in given:
            try:
                compile_all(definition["inputSchema"], "written")
            except ValueError as error:
                raise Unusable(f"confirm needs its arguments checked, but {error}.") from None
        known = {*definition["inputSchema"].get("properties", ())}
        return definitions.tool(definition, given, found.settings, target, known)

    publish = mounted["publish"]
    item = hosts.published_as(publish, kind, name)
    own = publish[item] if isinstance(publish, Mapping) and item != "*" else ()
    for option in {*own} & {*_FOR_TOOLS}:
        raise Unusable(f"{option} is only for a tool.")
    template, variables = None, [argument["name"] for argument in listed.get("arguments") or ()]
    if kind == "resourceTemplates":
        template, variables = templates.compile_template(name)
        target = _with_rivals(target, publish, surveyed)
    target = target._replace(
        input=Check("unchecked", {"properties": {variable: {} for variable in variables}}),
        completes="completions" in surveyed.capabilities and bool(variables),
    )
    return Entry(kind, definition, options.reading_policy(given, found.settings), target, template)


def _with_rivals(target: MountTarget, publish: Any, surveyed: Survey) -> MountTarget:
    """A server may choose the first template that fits a URI, or the most specific."""
    fixed, listed = (
        [str(each.get(NAMED_BY[kind])) for each in surveyed.definitions[kind]]
        for kind in ("resources", "resourceTemplates")
    )
    at, least = listed.index(target.name), templates.specificity(target.name)
    others = listed[:at] + [n for n in listed[at + 1 :] if templates.specificity(n) >= least]
    rivals = [name for name in others if hosts.published_as(publish, "resourceTemplates", name)]
    withheld = [uri for uri in fixed if not hosts.published_as(publish, "resources", uri)]
    return target._replace(
        rivals=rivals, withheld=withheld + [n for n in others if n not in rivals]
    )
