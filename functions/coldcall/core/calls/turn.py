"""One turn of the project's code, which must leave no transaction and no work for the next."""

import sys
from collections.abc import Callable
from typing import Any, ClassVar

from coldcall.core.calls.scope import Scope
from coldcall.core.protocol.exchange import Exchange
from coldcall.core.protocol.request import Request
from coldcall.core.services import Services

_KEEPING = "coldcall.core.instances.keeping"
"""Loaded only in a project that uses `@per_instance`."""


class Uncommitted(Exception):
    """A function returned while a transaction held its writes."""


class Turn:
    latest: ClassVar[Services | None] = None
    """For what the project's code can do without a context, from any of its threads."""

    def __init__(self, request: Request | Exchange, services: Services) -> None:
        self.services, self._id = services, request.id
        Turn.latest = services
        self.scope = Scope(request, services.logger)
        self.afterwards: list[Callable[[], object]] = []

    def require_commit(self) -> None:
        if instances := sys.modules.get(_KEEPING):
            for roll_back in instances.open_transactions():
                if self.scope.call(roll_back):
                    raise Uncommitted("Commit before returning, as with `with db.transaction():`.")

    def end(self, broke: bool) -> bool:
        """Whether the process is still fit for another caller."""
        if instances := sys.modules.get(_KEEPING):
            # Work that is cut short may be using a client too, so it ends first.
            broke = self.scope.wind_down() or broke
            broke |= not self.roll_back()
            for close in instances.end_call(broke):
                self._tidy(close)
        try:
            return self.scope.close()
        finally:
            while self.afterwards:
                self.afterwards.pop()()

    def roll_back(self) -> bool:
        """End the transactions that are open. False if one would not end."""
        instances = sys.modules.get(_KEEPING)
        return all(
            [self._tidy(each) for each in instances.open_transactions()] if instances else ()
        )

    def _tidy(self, close: Callable[[], Any]) -> bool:
        try:
            with self.scope.overtime():
                self.scope.call(close)
        except BaseException as error:
            self.services.logger().error(
                "A client failed to roll back or to close",
                exc_info=error,
                request_id=self._id,
            )
            return False
        return True
