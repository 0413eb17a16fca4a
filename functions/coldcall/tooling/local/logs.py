"""The handler's log, for a person at a terminal."""

import io
import json
import time
from contextlib import suppress
from pathlib import Path

from coldcall.tooling.local.sqlite import FOLDER, make_folder

AUDITS = Path(FOLDER, "audit.log")

_MOST_BYTES = 20_000_000


class ReadableLog(io.TextIOWrapper):
    """Standard output, on which the traceback inside a log record is shown as Python would."""

    mode = "w"

    def __init__(self, audits: bool) -> None:
        output = io.FileIO(1, "w", closefd=False)
        super().__init__(output, "utf-8", "backslashreplace", write_through=True)
        self._audits = audits

    def write(self, text: str) -> int:
        if is_audit := text.startswith('{"message":"audit"'):
            _keep(text)
        if self._audits or not is_audit:
            super().write(_unfolded(text))
        return len(text)


def _keep(record: str) -> None:
    """For `logs --local` and `stats --local`. Under `sam local` the folder cannot be written."""
    with suppress(OSError):
        make_folder(AUDITS.parent)
        with AUDITS.open("a", encoding="utf-8") as file:
            file.write(f"{time.time():.3f} {record}")
            if file.tell() > _MOST_BYTES:
                AUDITS.replace(AUDITS.with_suffix(".old"))


def _unfolded(text: str) -> str:
    if text.startswith('{"level"'):
        with suppress(ValueError, KeyError):
            record = json.loads(text)
            return f"{record['message']} (request {record['request_id']})\n{record['exception']}\n"
    return text
