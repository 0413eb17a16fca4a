"""The options of the decorators. A type checker reads them, and so does the build."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta

from coldcall.core.api.context import Context


class AccessOptions(TypedDict, total=False):
    scopes: Sequence[str]
    groups: Sequence[str] | Literal["*"]
    anonymous: bool


class PolicyOptions(AccessOptions, total=False):
    """For a tool, whatever runs it."""

    confirm_fallback: bool
    rate_limit: str
    pinned: bool


class Options(AccessOptions, total=False):
    name: str
    title: str
    description: str
    icons: Sequence[Mapping[str, Any] | str]
    meta: Mapping[str, Any]


class ToolOptions(Options, PolicyOptions, total=False):
    read_only: bool
    destructive: bool
    idempotent: bool
    open_world: bool
    input_schema: Mapping[str, Any]
    output_schema: Mapping[str, Any]
    confirm: str | Callable[..., str | Awaitable[str | None] | None]
    background: bool | Literal["required"]
    ask_first: Callable[[Context], object]


class PromptOptions(Options, total=False):
    complete: Mapping[str, Callable[..., Any]]


class ResourceOptions(PromptOptions, total=False):
    mime_type: str
    annotations: Mapping[str, Any]
    cache_seconds: Annotated[int, Meta(ge=0)]
    cache_scope: Literal["private", "public"]
    list: Callable[..., Any]
