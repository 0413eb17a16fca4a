"""What the steps of one call share."""

import sys
import time
from typing import TYPE_CHECKING, Any, Literal

from coldcall.core.api.call import Call
from coldcall.core.api.context import Context
from coldcall.core.calls.executor import Executor
from coldcall.core.calls.hooks import Hooks
from coldcall.core.calls.turn import Turn
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Kind
from coldcall.core.protocol.outcomes import Complete, Outcome, text
from coldcall.core.protocol.request import Request
from coldcall.core.questions.replay import Replay
from coldcall.core.schema.arguments import BadArguments

if TYPE_CHECKING:
    from coldcall.core.calls.tracing import CallSpan

_NOUNS: dict[Kind, Literal["tool", "resource", "prompt", "event"]] = {
    "tools": "tool",
    "prompts": "prompt",
    "events": "event",
    "resources": "resource",
    "resourceTemplates": "resource",
}
_UNFINISHED = (
    "The call ran, but some work that it had started did not finish. Check what took effect."
)


class Run(Turn):
    call: Call | None = None
    """Set once hooks are to be told of whatever happens."""
    broke = False
    """Whether it was stopped, or failed in a way that nobody meant."""
    traced = False
    _span: "CallSpan | None" = None

    def __init__(self, request: Request, executor: Executor[Any], hooks: Hooks) -> None:
        super().__init__(request, executor.services)
        self.request, self.executor, self.hooks = request, executor, hooks
        self.entry = executor.entry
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
        self.require_commit()
        if has_finished:
            return outcome
        self.scope.logger().warning("A task that the function did not await failed or was stopped")
        if "content" in outcome.result:
            outcome.result["content"] = [*outcome.result["content"], text(_UNFINISHED)]
        return outcome

    def close(self, ending: Outcome | BaseException | None) -> bool:
        """Whether the process is still fit for another caller. A completion has no `ending`."""
        fit = self.end(self.broke or self.executor.hides_crash(ending))
        if ending is not None and (span := self._open_span()):
            span.end(ending)
        return fit

    def _open_span(self) -> "CallSpan | None":
        if self.traced and not self._span and "opentelemetry.sdk.trace" in sys.modules:
            from coldcall.core.calls.tracing import CallSpan

            self._span = CallSpan(self.request, self.entry, self._started_ns)
        return self._span
