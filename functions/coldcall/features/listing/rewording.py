"""`@on_list`: a tool's words and published schema, for one caller."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

from coldcall.core import codec
from coldcall.core.api.context import Context
from coldcall.core.calls import failures, loading
from coldcall.core.calls.turn import Turn
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import InternalError, ProtocolError, ToolError
from coldcall.core.protocol.outcomes import Complete, Outcome
from coldcall.core.protocol.request import Request
from coldcall.core.protocol.server import cache_hints
from coldcall.core.schema import encoding
from coldcall.core.services import Services

_FREE = {"title": str, "description": str, "inputSchema": dict}


def answer(services: Services, request: Request) -> Outcome:
    page, rewording = services.catalog.page(request, "tools"), services.kept(Rewording)
    turn, broke = Turn(request, services), False
    try:
        with turn.scope.deadline:
            _ = rewording.hooks
            turn.scope.begin(None)
            ctx = Context(request, services, turn.scope.logger, None)
            page = turn.scope.call(rewording.apply, ctx, page)
    except ToolError as error:
        raise ProtocolError(str(error)) from None
    except BaseException as error:
        broke = True
        if isinstance(error, KeyboardInterrupt) and services.attended:
            raise
        services.report(request.id)
        failures.unexpected.get([]).append(error)
        raise InternalError(request.id) from None
    finally:
        services.runner().spoiled |= not turn.end(broke)
    return Complete(page | cache_hints(request, services.settings.list_cache_seconds, "private"))


class Rewording:
    def __init__(self, services: Services) -> None:
        self._root, self._manifest = services.root, services.manifest

    @cached_property
    def hooks(self) -> list[Callable[..., Any]]:
        declared = [hook for hook in self._manifest.hooks if hook.role == "on_list"]
        return [loading.load(self._root, each).subject for each in declared]

    def apply(self, ctx: Context, page: Json) -> Any:
        """The page with its `tools` reworded, or a coroutine for that if a hook is async."""
        page = _copy(page)  # The manifest's own must stay as it is for the next caller.
        if any(map(inspect.iscoroutinefunction, self.hooks)):
            return self._apply_async(ctx, page)
        for tool in page["tools"]:
            for hook in self.hooks:
                _take(tool, given := _copy(tool), hook(ctx, given))
        return page

    async def _apply_async(self, ctx: Context, page: Json) -> Json:
        for tool in page["tools"]:
            for hook in self.hooks:
                result = hook(ctx, given := _copy(tool))
                _take(tool, given, await result if inspect.isawaitable(result) else result)
        return page


def _take(tool: Json, given: Json, returned: object) -> None:
    changed = encoding.plain(given if returned is None else returned)
    if not isinstance(changed, dict) or changed.get("name") != tool["name"]:
        raise TypeError(f"An on_list hook must return {tool['name']} as a dict, under that name")
    for member in _FREE.keys() & changed.keys():
        if not isinstance(changed[member], _FREE[member]):
            raise TypeError(f"An on_list hook gave {tool['name']} a {member} of the wrong type")
        tool[member] = changed[member]
    if tool["inputSchema"].get("type") != "object":
        raise TypeError(f"An on_list hook gave {tool['name']} a schema that is not an object's")


def _copy(value: Json) -> Json:
    return dict(codec.loads_own(codec.dumps(value)))
