"""`mount(...)`, as a tool's author writes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from coldcall.api.declarations import declare

if TYPE_CHECKING:
    from coldcall.api.declarations import AccessOptions
    from coldcall.api.openapi import ServiceOptions

    class MountedOptions(AccessOptions, total=False):
        confirm: str | Callable[..., Any]
        confirm_fallback: bool
        rate_limit: str
        pinned: bool
        background: bool | Literal["required"]
        replay_questions: bool | Literal["input_required"]

    class PublishedOptions(MountedOptions, total=False):
        description: str

    class ChildOptions(TypedDict, total=False):
        command: Sequence[str]
        env: Mapping[str, str]
        secret_env: Mapping[str, str]
        aws_credentials: bool

    class MountOptions(MountedOptions, ChildOptions, ServiceOptions, total=False):
        url: str
        prefix: str
        shared: bool

    Publish = Literal["*"] | Sequence[str] | Mapping[str, PublishedOptions]


def mount(server: object = None, /, *, publish: Publish, **options: Unpack[MountOptions]) -> object:
    """Publish what an existing MCP server has: a server object, a `command=` or a `url=`."""
    declare("mount", server, {**options, "publish": publish}, "mount")
    return server
