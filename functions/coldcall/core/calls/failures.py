"""Turns every way in which a call can fail into an answer.

A tool's failure is a result, for the model to read. Any other is a JSON-RPC error. What was not
raised on purpose goes to the log, and the caller learns only its request id.
"""

from contextvars import ContextVar

from coldcall.core.calls.results import BrokenPromise
from coldcall.core.calls.run import Run
from coldcall.core.calls.turn import Uncommitted
from coldcall.core.clock.deadline import Stopped
from coldcall.core.clock.refreshing import Unreachable
from coldcall.core.protocol.catalog import Denied
from coldcall.core.protocol.errors import (
    InvalidParams,
    LimitReached,
    NotFound,
    ProtocolError,
    ToolError,
)
from coldcall.core.protocol.outcomes import Outcome, tool_error
from coldcall.core.schema import encoding
from coldcall.core.schema.arguments import BadArguments
from coldcall.core.secrets import MissingSecret

_HARMLESS = ToolError, NotFound, BadArguments, Denied, ProtocolError, Uncommitted
"""After these, the clients that a call has used can be kept."""
_OUT_OF_TIME = (
    "The call ran out of time and was stopped. Its outcome is unknown: "
    "check whether it took effect before trying again."
)

unexpected: ContextVar[list[BaseException]] = ContextVar("unexpected")
"""The test client puts a list here, to be given the exceptions that a caller never sees."""


def outcome(run: Run, error: BaseException, in_worker: bool) -> Outcome:
    stopped = isinstance(error, Stopped)
    run.broke = not isinstance(error, _HARMLESS)
    _note_cause(run, error)
    error = _tell_hooks(run, error)
    if run.entry.kind != "tools":
        raise error if isinstance(error, NotFound) else refusal(run, error) from None
    if isinstance(error, BadArguments):
        choices = run.request.client.revision.bad_arguments, run.services.settings.invalid_arguments
        if "error" in choices and not in_worker:
            raise InvalidParams(str(error)) from None
    error = deliberate(run, error)
    if isinstance(error, ProtocolError | Denied):
        raise error from None
    return tool_error(_readable(error), stopped)


def refusal(run: Run, error: BaseException) -> Exception:
    error = deliberate(run, error)
    if isinstance(error, ProtocolError | Denied):
        return error
    return (InvalidParams if isinstance(error, BadArguments) else ProtocolError)(_readable(error))


def _note_cause(run: Run, error: BaseException) -> None:
    """For the audit record, and before a hook can put another error in its place."""
    match error:
        case BadArguments():
            run.request.cause = "invalid_arguments"
            run.request.invalid = error.among(run.entry.input_schema.get("properties", ()))
        case LimitReached():
            run.request.cause = "limited"
        case Stopped():
            run.request.cause = "timeout"
        case _ if run.broke or isinstance(error, Uncommitted):
            run.request.cause = "crash"


def _tell_hooks(run: Run, error: BaseException) -> BaseException:
    """The error, or the one that an `on_error` hook raised in its place."""
    if run.call and isinstance(error, Exception | Stopped):
        seen = error if isinstance(error, Exception) else TimeoutError(_OUT_OF_TIME)
        if run.hooks.listed:  # One that writes down the failure must not commit its cause.
            run.broke |= not run.roll_back()
        try:
            with run.scope.overtime():
                run.hooks.failed(run.scope, run.call, seen)
        except BaseException as another:
            return error if another is seen else another
    return error


def deliberate(run: Run, error: BaseException) -> Exception:
    """The error if it is meant for the caller, and otherwise one that is."""
    if isinstance(error, KeyboardInterrupt) and run.services.attended:
        raise error
    run.broke |= not isinstance(error, _HARMLESS)
    if isinstance(error, ToolError | NotFound | BadArguments | Denied):
        return error
    if isinstance(error, ProtocolError):
        try:
            error.args, error.code = (_readable(error),), int(error.code)
            error.data = encoding.plain(error.data)
            encoding.text(error.data)
            return error
        except (TypeError, ValueError) as unsendable:
            error = unsendable
    if not isinstance(error, Stopped):
        unexpected.get([]).append(error)
    run.scope.streams.end_lines()
    run.services.logger().error("The function failed", exc_info=error, request_id=run.request.id)
    return ToolError(f"{_explain(error)} Request id: {run.request.id}")


def _explain(error: BaseException) -> str:
    match error:
        case Stopped():
            return _OUT_OF_TIME
        case encoding.Unencodable():
            return f"The call ran, but its result cannot be sent: {error}."
        case BrokenPromise():
            return "The call ran, but its result does not fit the tool's own output schema."
        case Uncommitted():
            return "The call did not commit its changes to the database, so they were rolled back."
        case MissingSecret():
            return f"The call failed because {error}."
        case Unreachable():
            return "The server cannot fetch the key that seals its state. Try again shortly."
    return "The call failed with an unexpected error. The server's log has the details."


def _readable(error: Exception) -> str:
    return str(error).encode(errors="replace").decode() or type(error).__name__
