"""The decorators. Each notes its function in the module being imported, and changes nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, Unpack, overload

F = TypeVar("F", bound=Callable[..., Any])

CALL_ROLES = ("before_call", "after_call", "on_error")
HOOK_ROLES = ("authenticate", "on_list", *CALL_ROLES)

_NOTES = "__coldcall__"

if TYPE_CHECKING:
    from coldcall.core.api.options import PromptOptions, ResourceOptions, ToolOptions


class Declaration(NamedTuple):
    role: str
    """The name of the decorator, or of the function, that made it."""
    subject: Any
    """What that was given first: a function, or the path of a document."""
    options: Mapping[str, Any]
    """As the author wrote them. The build checks them."""
    builder: str
    """The module whose `entries` compiles it. Empty for one that any module may declare."""
    line: int

    @property
    def name(self) -> str:
        unnamed = self.subject if isinstance(self.subject, str) else ""
        return str(self.options.get("name") or getattr(self.subject, "__name__", unnamed))

    @property
    def key(self) -> str:
        """What tells it from the others of its role."""
        return str(self.options.get("uri", self.name))


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
def tool(function: Any = None, /, **options: Any) -> Any:
    """Publish a function as a tool. docs/reference.md lists the options."""
    return _decorator("tool", function, options)


def resource(uri: str, /, **options: Unpack[ResourceOptions]) -> Callable[[F], F]:
    """Publish a function as the resource at a URI, or at each URI of an RFC 6570 template."""
    if not isinstance(uri, str):
        raise TypeError('@resource needs a URI, as in @resource("docs://readme")')
    decorate: Callable[[F], F] = _decorator("resource", None, {**options, "uri": uri})
    return decorate


@overload
def prompt(function: F, /) -> F: ...
@overload
def prompt(**options: Unpack[PromptOptions]) -> Callable[[F], F]: ...
def prompt(function: Any = None, /, **options: Any) -> Any:
    """Publish a function as a prompt, which the user picks and fills in."""
    return _decorator("prompt", function, options)


def authenticate(hook: F, /) -> F:
    """Let `hook(token, verified)` say who the caller is, or return None to refuse them."""
    declare("authenticate", hook, {})
    return hook


def before_call(hook: F, /) -> F:
    """Run `hook(call)` before every function. It can change `call.arguments`, or raise."""
    declare("before_call", hook, {})
    return hook


def after_call(hook: F, /) -> F:
    """Run `hook(call, result)` after every function. It can return another result."""
    declare("after_call", hook, {})
    return hook


def on_error(hook: F, /) -> F:
    """Run `hook(call, error)` when a function or a hook raises. It can raise another error."""
    declare("on_error", hook, {})
    return hook


def on_list(hook: F, /) -> F:
    """Let `hook(ctx, tool)` reword each tool's title, description or schema for this caller."""
    declare("on_list", hook, {})
    return hook


def _decorator(role: str, function: Any, options: Mapping[str, Any]) -> Any:
    def decorate(function: F) -> F:
        if not callable(function):
            raise TypeError(f'@{role} takes options by keyword, as in @{role}(name="search")')
        declare(role, function, options)
        return function

    return decorate if function is None else decorate(function)


def declare(
    role: str, subject: Any, options: Mapping[str, Any], builder: str = "compiler.functions"
) -> None:
    """The note goes to the module whose top level is running, so shared factories work too."""
    frame = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    notes = frame.f_globals.setdefault(_NOTES, [])
    notes.append(Declaration(role, subject, options, builder, frame.f_lineno))


def declared_in(module: ModuleType) -> list[Declaration]:
    notes: list[Declaration] = vars(module).get(_NOTES, [])
    return notes
