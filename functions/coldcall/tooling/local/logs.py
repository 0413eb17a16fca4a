"""The handler's log, for a person at a terminal."""

import io
import json
from contextlib import suppress


class ReadableLog(io.TextIOWrapper):
    """Standard output, on which the traceback inside a log record is shown as Python would."""

    mode = "w"

    def __init__(self, audits: bool) -> None:
        output = io.FileIO(1, "w", closefd=False)
        super().__init__(output, "utf-8", "backslashreplace", write_through=True)
        self._audits = audits

    def write(self, text: str) -> int:
        if self._audits or not text.startswith('{"message":"audit"'):
            super().write(_unfolded(text))
        return len(text)


def _unfolded(text: str) -> str:
    if text.startswith('{"level"'):
        with suppress(ValueError, KeyError):
            record = json.loads(text)
            return f"{record['message']} (request {record['request_id']})\n{record['exception']}\n"
    return text
