"""What an author declares, and emits."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, Generic, TypeVar, Unpack, overload

from coldcall.core.api.declarations import declare

if TYPE_CHECKING:
    from coldcall.core.api.options import Options

T = TypeVar("T")


class Event(Generic[T]):
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.__wrapped__, self.name = function, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    def emit(self, value: T, id: str | None = None, to: str | None = None) -> None:
        """Returns once the event is stored. `to` narrows the search to one subject."""
        from coldcall.features.events import emitting  # Paid for by the first event.

        emitting.emit(self.name, value, id, to)


@overload
def event(function: Callable[Concatenate[T, ...], Any], /) -> Event[T]: ...
@overload
def event(
    **options: Unpack[Options],
) -> Callable[[Callable[Concatenate[T, ...], Any]], Event[T]]: ...
def event(function: Any = None, /, **options: Any) -> Any:
    """Declare an event. For each subscription, the function gives its payload, or None."""

    def decorate(function: Any) -> Event[Any]:
        if not callable(function):
            raise TypeError('@event takes options by keyword, as in @event(name="ticket.opened")')
        declare("event", function, options, "features.events.build")
        return Event(function, options.get("name") or function.__name__)

    return decorate if function is None else decorate(function)
