"""Stops code that runs too long, even when it is blocked in a call or busy in a pattern.

An alarm signal does that, and only the main thread receives signals. Lambda and the local workers
run there. On any other thread a block runs without a limit.
"""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from coldcall.core.clock import unwinding

CLEANUP_SECONDS = 1
"""How long `finally` and `__exit__` are left alone once a call has been stopped."""

_IMPORT_SECONDS = 5
_TICK_SECONDS = 0.05

_blocks: list["until"] = []


class Overrun(BaseException):
    """A step of our own, such as fetching keys, took too long."""


class Stopped(SystemExit):
    """The call's time is up.

    `except Exception` lets it through, and database drivers answer a `SystemExit` as they answer
    Ctrl-C: by cancelling the query on the server.
    """


class until:
    """Raise `Overrun` in the block once the monotonic clock passes `due`. Blocks can nest."""

    held = False

    def __init__(self, due: float) -> None:
        self.due = due
        self._on_main_thread = _is_main_thread()

    def __enter__(self) -> None:
        if self._on_main_thread:
            self._frame, self._depth = sys._getframe(1), len(_blocks)
            self._theirs = signal.getsignal(signal.SIGALRM)
            if self._theirs is not _ring:
                self._their_alarm = _borrow_alarm()
            _blocks.append(self)
            _arm()

    def __exit__(self, *exception: object) -> None:
        if self._on_main_thread:
            del _blocks[self._depth :], self._frame
            _arm()
            if callable(self._theirs) and self._theirs is not _ring:
                _return_alarm(self._theirs, *self._their_alarm)

    def ring(self, frame: FrameType) -> None:
        """Called at every tick from the time that the block is due."""
        raise Overrun


class Deadline(until):
    """For the user's code: stop it once, let it clean up, and unwind it if it goes on."""

    def __init__(self, due: float, cutoff: float) -> None:
        """Past `cutoff` there is no more patience, with an import or with cleaning up."""
        super().__init__(due)
        self._cutoff = cutoff
        self._cleanup_ends = cutoff
        self._restore: Callable[[], None] | None = None
        self.struck = self.forced = False
        self.cancel: Callable[[], bool] | None = None
        """Set while an event loop runs. It is false if the loop is blocked, and cannot cancel."""

    def __exit__(self, *exception: object) -> None:
        if self._restore:
            self._restore()
        super().__exit__()

    def check(self) -> None:
        """Nothing starts after the deadline, whatever became of the interruption."""
        if self.struck or time.monotonic() >= self.due:
            raise Stopped

    def ring(self, frame: FrameType) -> None:
        now, frames = time.monotonic(), unwinding.frames_between(frame, self._frame)
        if not self.struck:
            # Many a library cannot be imported a second time, so it is left to finish.
            if now < min(self.due + _IMPORT_SECONDS, self._cutoff) and any(map(_imports, frames)):
                return
            self.struck, self._cleanup_ends = True, min(now + CLEANUP_SECONDS, self._cutoff)
            if not self.cancel:
                raise Stopped
        if now >= self._cleanup_ends:
            self.forced = True
            self._restore = self._restore or unwinding.restorer()
            unwinding.force(frames, Stopped)
            raise Stopped
        if self.cancel and not self.cancel():
            self.cancel = None
            raise Stopped


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For work that would be left broken for good if it were cut short. Blocks inside it count.

    To block the signal would not do, since any other thread can receive it for this one.
    """
    held = [block for block in _blocks if not block.held] if _is_main_thread() else []
    _hold(held, True)
    try:
        yield
    finally:
        _hold(held, False)


def shorten(seconds: float) -> None:
    """Bring every deadline that is in force to within `seconds`."""
    for block in _blocks:
        block.due = min(block.due, time.monotonic() + seconds)
    _arm()


def postpone(due: float) -> None:
    """Move every deadline that is in force to `due`, for a person who is debugging."""
    for block in _blocks:
        block.due = due
        if isinstance(block, Deadline):
            block._cutoff = due
    if _blocks:  # Otherwise the alarm may be someone else's.
        _arm()


def _is_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def _hold(blocks: list[until], held: bool) -> None:
    for block in blocks:
        block.held = held
    if blocks:  # Otherwise the alarm may be someone else's.
        _arm()


def _imports(frame: FrameType) -> bool:
    """Whether a library is being imported. This frame spans it all, compiled modules too."""
    if frame.f_code.co_name != "_find_and_load" or unwinding.package_of(frame) != "importlib":
        return False
    return str(frame.f_locals["name"]).partition(".")[0] != "tools"


def _arm() -> None:
    # Never at once, so that the alarm falls inside the block and not on the way into it.
    dues = [block.due for block in _blocks if not block.held]
    seconds = max(min(dues) - time.monotonic(), 0.001) if dues else 0
    signal.setitimer(signal.ITIMER_REAL, seconds)


def _ring(signum: int, frame: FrameType | None) -> None:
    # Set from here and not to repeat by itself: psycopg starts its wait afresh at each signal,
    # and would never return to Python between them.
    if _blocks:
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS)
    # The bookkeeping here must finish. If a block is still due then, the alarm comes again.
    if frame and frame.f_globals is not globals() and frame.f_globals is not vars(unwinding):
        for block in reversed(_blocks):
            if block.due <= time.monotonic() and not block.held:
                block.ring(frame)


def _borrow_alarm() -> tuple[float | None, float]:
    """A test runner's time limit may be using it. Returns when that is due, and its interval."""
    seconds, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, _ring)
    return time.monotonic() + seconds if seconds else None, interval


def _return_alarm(handler: Any, due: float | None, interval: float) -> None:
    if not _blocks:
        signal.signal(signal.SIGALRM, handler)
        if due:
            signal.setitimer(signal.ITIMER_REAL, max(due - time.monotonic(), 0.001), interval)
