"""Keeps the text of a server, a caller or a tool from driving the terminal.

A small process stands between each terminal and the file descriptors that lead to it. It therefore
sees what a worker, a C library or a tool's child process writes, and it outlives a crash. That
process runs this file, which imports only the standard library.
"""

import atexit
import codecs
import io
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_DRAIN_SECONDS = 2

columns: int | None = None
"""The width of the terminal that standard output leads to, if it leads to one."""


def escaped(text: str) -> str:
    """JSON keeps its value: the controls that it may hold raw are written as its own escapes."""
    return _CONTROLS.sub(_escape, text.replace("\r\n", "\n"))


def _escape(found: re.Match[str]) -> str:
    return ascii(found[0])[1:-1] if found[0] < " " else f"\\u{ord(found[0]):04x}"


def guard() -> None:
    """Until this process ends, escape what goes to a terminal. A pipe or file gets it unchanged."""
    global columns
    if os.isatty(1):
        columns = shutil.get_terminal_size().columns
    # Descriptors that share a terminal share a filter, so that their lines stay in order.
    terminals: dict[int, list[int]] = {}
    for descriptor in filter(os.isatty, (1, 2)):
        terminals.setdefault(os.fstat(descriptor).st_rdev, []).append(descriptor)
    for descriptors in terminals.values():
        _interpose(descriptors)


def _interpose(descriptors: list[int]) -> None:
    source, sink = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", __file__],
        stdin=source,
        stdout=descriptors[0],
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # There is still output to show after Ctrl-C.
    )
    for descriptor in descriptors:
        os.dup2(sink, descriptor)
    os.close(source)
    os.close(sink)

    @atexit.register
    def drain() -> None:
        for stream in sys.stdout, sys.stderr:
            with suppress(OSError, ValueError):
                stream.flush()
        for descriptor in 1, 2:  # A command may have pointed one at the other.
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        # A child that lives on, such as a browser, keeps the pipe open.
        with suppress(subprocess.TimeoutExpired):
            process.wait(_DRAIN_SECONDS)


def _filter() -> None:
    # A read may end inside a character, or between a carriage return and its line feed.
    characters = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    decoder = io.IncrementalNewlineDecoder(characters, translate=False)
    ended = False
    while not ended:
        data = os.read(0, io.DEFAULT_BUFFER_SIZE)
        ended = not data
        sys.stdout.buffer.write(escaped(decoder.decode(data, ended)).encode())
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _filter()
