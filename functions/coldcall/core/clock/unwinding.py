"""Ends code that catches every exception and goes on, by raising again at each of its lines."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

_LEFT_TO_FINISH = ("coldcall", "asyncio", "importlib")


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def frames_between(inner: FrameType | None, outer: FrameType) -> list[FrameType]:
    frames = []
    while inner and inner is not outer:
        frames.append(inner)
        inner = inner.f_back
    return frames


def force(frames: list[FrameType], error: type[BaseException]) -> None:
    """No `except` or `finally` in these frames runs any more, so the process is unfit after it."""
    sys.settrace(_trace_nothing_new)
    for frame in frames:
        if package_of(frame) not in _LEFT_TO_FINISH and not isinstance(frame.f_trace, _Tripwire):
            frame.f_trace = _Tripwire(frame, error)


def restorer() -> Callable[[], None]:
    """Gives tracing back to the debugger or the coverage tool that has it now."""
    return partial(sys.settrace, sys.gettrace())


class _Tripwire:
    """A trace function. Python drops one that raises, so its end lays the next."""

    def __init__(self, frame: FrameType, error: type[BaseException]) -> None:
        self._frame, self._error, self._tripped = frame, error, False

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        if event != "line":
            return None
        self._tripped, error = True, self._error
        del self  # The traceback keeps this frame, and would keep the tripwire alive.
        raise error

    def __del__(self) -> None:
        if self._tripped:
            force([self._frame], self._error)


def _trace_nothing_new(frame: FrameType, event: str, argument: object) -> None:
    """A frame's own trace function is called only while the thread has one too."""
