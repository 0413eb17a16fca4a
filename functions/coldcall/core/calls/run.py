"""What the steps of one call share."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

from coldcall.core.api.call import Call
from coldcall.core.api.context import Context
from coldcall.core.calls.executor import Executor
from coldcall.core.calls.hooks import Hooks
from coldcall.core.calls.scope import Scope
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Kind
from coldcall.core.protocol.outcomes import Complete, Outcome, text
from coldcall.core.protocol.request import Request
from coldcall.core.questions.replay import Replay
from coldcall.core.schema.arguments import BadArguments

if TYPE_CHECKING:
    from coldcall.core.calls.tracing import CallSpan

_NOUNS: dict[Kind, Literal["tool", "resource", "prompt"]] = {
    "tools": "tool",
    "prompts": "prompt",
    "resources": "resource",
    "resourceTemplates": "resource",
}
_KEEPING = "coldcall.core.instances.keeping"
"""Loaded only in a project that uses `@per_instance`."""
_UNFINISHED = (
    "The call ran, but some work that it had started did not finish. Check what took effect."
)


class Uncommitted(Exception):
    """A function returned while a transaction held its writes."""


class Run:
    call: Call | None = None
    """Set once hooks are to be told of whatever happens."""
    broke = False
    """Whether it was stopped, or failed in a way that nobody meant."""
    traced = False
    _span: "CallSpan | None" = None

    def __init__(self, request: Request, executor: Executor[Any], hooks: Hooks) -> None:
        self.request, self.executor, self.hooks = request, executor, hooks
        self.entry, self.services = executor.entry, executor.services
        self.scope = Scope(request, self.services.logger)
        self._started_ns = time.time_ns()

    def check(self, arguments: Json) -> Json:
        """The decoded arguments, which the request's headers must agree with."""
        entry = self.request.entry or self.entry
        try:
            checked = self.executor.check(arguments)
        except BadArguments:
            self.request.channel.inspect(entry, arguments)  # A false header is told first.
            raise
        self.request.channel.inspect(entry, checked)
        return checked

    def begin(self, replay: Replay | None) -> None:
        """Import the project's code, and open the scope that it will run in."""
        self.executor.load()
        self.hooks.load()
        self.scope.begin(replay)
        if span := self._open_span():
            self.scope.call(span.make_current)

    def start(self, values: Json) -> Call:
        ctx = Context(self.request, self.services, self.scope.logger, self.scope.replay)
        self.call = Call(_NOUNS[self.entry.kind], self.entry.name, values, ctx)
        return self.call

    def finish(self, outcome: Outcome) -> Outcome:
        """A result must not report what the call has only begun."""
        has_finished = self.scope.linger()
        if not isinstance(outcome, Complete) or outcome.result.get("isError"):
            return outcome
        if instances := sys.modules.get(_KEEPING):
            for roll_back in instances.open_transactions():
                if self.scope.call(roll_back):
                    raise Uncommitted("Commit before returning, as with `with db.transaction():`.")
        if has_finished:
            return outcome
        self.scope.logger().warning("A task that the function did not await failed or was stopped")
        if "content" in outcome.result:
            outcome.result["content"] = [*outcome.result["content"], text(_UNFINISHED)]
        return outcome

    def close(self, ending: Outcome | BaseException | None) -> bool:
        """Whether the process is still fit for another caller. A completion has no `ending`."""
        if instances := sys.modules.get(_KEEPING):
            # Work that is cut short may be using a client too, so it ends first.
            broke = self.scope.wind_down() or self.broke or self.executor.hides_crash(ending)
            broke |= not self.roll_back()
            for close in instances.end_call(broke):
                self._tidy(close)
        fit = self.scope.close()
        if ending is not None and (span := self._open_span()):
            span.end(ending)
        return fit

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
                request_id=self.request.id,
            )
            return False
        return True

    def _open_span(self) -> "CallSpan | None":
        if self.traced and not self._span and "opentelemetry.sdk.trace" in sys.modules:
            from coldcall.core.calls.tracing import CallSpan

            self._span = CallSpan(self.request, self.entry, self._started_ns)
        return self._span
