"""`breakpoint()` in a local run. A call that has reached one has no time limit any more."""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import TextIO

from coldcall.core.clock import deadline
from coldcall.core.protocol.request import Request

_PATIENCE_SECONDS = 7 * 86_400


def install(keyboard: TextIO | None, await_turn: Callable[[], None] = lambda: None) -> None:
    """With no `keyboard` to read commands from, a breakpoint is only reported."""

    def pause(*, header: str | None = None) -> None:
        if os.environ.get("PYTHONBREAKPOINT") == "0":
            return
        frame = sys._getframe(1)
        if keyboard is None:
            place = f"{frame.f_code.co_filename}:{frame.f_lineno}"
            advice = "Use coldcall call or coldcall dev in a terminal."
            print(f"{place}: breakpoint() is skipped. {advice}", file=sys.stderr)
            return
        _lift_time_limits()
        await_turn()
        import pdb  # Slow to import, and seldom needed.

        # Standard error keeps the prompt out of the result, and behind the terminal's filter.
        debugger = pdb.Pdb(stdin=keyboard, stdout=sys.__stderr__, nosigint=True)
        if header:
            debugger.message(header)
        debugger.set_trace(frame)

    if os.environ.get("PYTHONBREAKPOINT", "") in ("", "0"):  # Otherwise it names another debugger.
        sys.breakpointhook = pause


def _lift_time_limits() -> None:
    due = time.monotonic() + _PATIENCE_SECONDS
    deadline.postpone(due)
    # Later steps take their limits from the request. It is on the main thread's stack, whichever
    # thread has paused.
    innermost = sys._current_frames()[threading.main_thread().ident or 0]
    for frame, _ in traceback.walk_stack(innermost):
        if isinstance(request := frame.f_locals.get("request"), Request):
            request.deadline = request.cutoff = due
