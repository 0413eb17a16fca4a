"""What a call does to the process's log and standard streams, and the undoing of it."""

import io
import sys
from contextlib import suppress
from typing import Any


class Streams:
    """Ends a line that the call left open, which would swallow the start of the next record."""

    def __init__(self) -> None:
        self._watch()

    def keep(self) -> None:
        """Take the streams as they are now for the instance's own."""
        if (sys.stdout, sys.stderr) != self._watched:
            self.end_lines()
            self._watch()

    def close(self) -> bool:
        """False if the call has closed one."""
        out, err = self._watched
        if sys.stdout is out or not _rewraps(sys.stdout, out.stream):
            sys.stdout = out.stream
        if sys.stderr is err or not _rewraps(sys.stderr, err.stream):
            sys.stderr = err.stream
        try:
            self.end_lines()
        except ValueError:
            return False
        return not getattr(sys.stdout, "closed", False)

    def _watch(self) -> None:
        self._watched = sys.stdout, sys.stderr = _Watched(sys.stdout), _Watched(sys.stderr)

    def end_lines(self) -> None:
        for watched in self._watched:
            if watched.line_is_open:
                watched.write("\n")
                watched.stream.flush()


def _rewraps(stream: Any, original: Any) -> bool:
    """Such a wrapper must stay, since dropping it would close the original's file."""
    with suppress(OSError, ValueError, AttributeError):
        if isinstance(stream, io.TextIOWrapper):
            return stream.buffer is original.buffer or stream.fileno() == original.fileno()
    with suppress(ValueError, AttributeError):
        return original.buffer is None  # It has been detached.
    return False


class _Watched:
    line_is_open = False

    def __init__(self, stream: Any) -> None:
        self.stream: Any = stream.stream if type(stream) is _Watched else stream

    def write(self, text: str) -> Any:
        if text:
            self.line_is_open = text[-1] != "\n"
        return self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        if name in ("buffer", "writelines"):  # What goes that way is not seen.
            self.line_is_open = True
        return getattr(self.stream, name)


class Loggers:
    """Powertools keeps a logger's keys and level for the whole process. This puts them back."""

    def __init__(self) -> None:
        self._kept: dict[Any, tuple[int, Any, dict[str, Any]]] = {}
        self.keep()

    def keep(self) -> None:
        """Note the state of each logger that has not been noted yet."""
        for logger in _powertools_loggers():
            if logger not in self._kept:
                formatter = logger.powertools_handler.formatter
                keys = dict(getattr(formatter, "log_format", ()))
                self._kept[logger] = logger.level, formatter, keys

    def close(self) -> None:
        for logger in _powertools_loggers():
            handler = logger.powertools_handler
            level, formatter, keys = self._kept.get(logger, (logger.level, None, {}))
            if logger.level != level:
                logger.setLevel(level)
            if keys:
                handler.formatter, formatter.log_format = formatter, keys
            elif hasattr(handler.formatter, "clear_state"):
                handler.formatter.clear_state()


def _powertools_loggers() -> list[Any]:
    if "aws_lambda_powertools.logging.logger" not in sys.modules:
        return []
    loggers = list(sys.modules["logging"].root.manager.loggerDict.values())
    return [logger for logger in loggers if "powertools_handler" in logger.__dict__]
