"""From a `mount(...)` call to the way of reaching its server. Each way pays for its own imports."""

from collections.abc import Mapping
from typing import Any

from coldcall.core.api.declarations import Declaration
from coldcall.core.manifest.entries import Kind
from coldcall.features.mounts.client import Host, ServerFailed
from coldcall.features.upstream.settings import Upstream

QUALIFIERS: dict[Kind, str] = {
    "tools": "tool:",
    "prompts": "prompt:",
    "resources": "resource:",
    "resourceTemplates": "template:",
}


def key(mount: Declaration) -> str:
    """What tells it from the others, in the build and when deployed. It holds no secret."""
    publish = mount.options["publish"]
    names = publish if isinstance(publish, str) else ",".join(sorted(map(str, publish)))
    return f"{mount.line}:{mount.options.get('prefix') or ''}:{names:.200}"


def host_for(mount: Declaration, root: str) -> Host:
    if mount.options.get("command"):
        from coldcall.features.mounts.command import Command

        return Command(root, mount.options)
    if url := mount.options.get("url"):
        from coldcall.features.mounts.remote import RemoteHost

        return RemoteHost(url, Upstream.of({"max_reply_bytes": 6_000_000, **mount.options}))
    try:
        from coldcall.features.mounts import in_process
    except ImportError as error:
        raise ServerFailed(
            f"a server object needs mcp 1.8 or later ({error}). Upgrade that, or mount the "
            "server with command=, which works with any version"
        ) from None
    return in_process.host_for(mount.subject)


def published_as(publish: Any, kind: Kind, name: str) -> str | None:
    """The item of `publish` that stands for one of the server's names, if any does."""
    items = {*publish}
    return next((item for item in (QUALIFIERS[kind] + name, name, "*") if item in items), None)


def options_for(given: Mapping[str, Any], kind: Kind, name: str) -> dict[str, Any]:
    """Those of the whole mount, under those that `publish` sets for one of the server's names."""
    publish = given["publish"]
    own = publish[published_as(publish, kind, name)] if isinstance(publish, Mapping) else {}
    return {**given, **{option: value for option, value in own.items() if value is not None}}


def shared_replays(given: Mapping[str, Any]) -> set[Any]:
    """Each `replay_questions` of a command, since all of its names share one greeting."""
    each = given["publish"].values() if isinstance(given["publish"], Mapping) else ()
    values = {options.get("replay_questions") for options in (given, *each)}
    return values - {None, False} if given.get("command") else set()
