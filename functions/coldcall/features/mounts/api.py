"""`mount(...)`, as a tool's author writes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from coldcall.core.api.declarations import declare

if TYPE_CHECKING:
    from coldcall.features.mounts.options import MountOptions, Publish


def mount(server: object = None, /, *, publish: Publish, **options: Unpack[MountOptions]) -> object:
    """Publish what an existing MCP server has: a server object, a `command=` or a `url=`."""
    declare("mount", server, {**options, "publish": publish}, "features.mounts.build.entries")
    return server
