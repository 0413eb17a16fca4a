"""The inbox in a folder, which takes a form's file as S3 would."""

import hashlib
import json
import os
import re
import shutil
import time
from email.parser import HeaderParser
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import urlencode

from coldcall.core.questions.replay import digest
from coldcall.core.transport.gateway import HttpResponse
from coldcall.features.uploads.inbox import FORM_SECONDS
from coldcall.tooling.local.sqlite import make_folder

ROUTE = "/uploads/"

_KEPT_SECONDS = 86_400
_CHUNK_BYTES = 1 << 20


class FolderInbox(NamedTuple):
    path: Path
    origin: str = ""

    def form(self, prefix: str, most_bytes: int, back: str) -> tuple[str, dict[str, str]]:
        ticket, until = os.urandom(16).hex(), time.time() + FORM_SECONDS
        self._new(f"forms/{ticket}").write_text(json.dumps([prefix, most_bytes, back, until]))
        return f"{self.origin}{ROUTE}{ticket}", {}

    def describe(self, key: str) -> tuple[str, int] | None:
        if not (file := self._place(key)).exists():
            return None
        with file.open("rb") as body:
            return hashlib.file_digest(body, "sha256").hexdigest(), body.tell()

    def put(self, key: str, source: Path) -> str:
        shutil.copyfile(source, self._new(key))
        return (self.describe(key) or ("",))[0]

    def copy(self, key: str, etag: str, to: Path) -> bool:
        found = self.describe(key)
        return bool(found and found[0] == etag and shutil.copyfile(self._place(key), to))

    def accept(self, ticket: str, body: IO[bytes], length: int) -> HttpResponse:
        """The form has only the file, so all between its headers and the last boundary is that."""
        policy = self._place(f"forms/{ticket}")
        prefix, most, back, until = json.loads(
            policy.read_text() if policy.exists() else "[0, 0, 0, 0]"
        )
        if time.time() > until:
            return HttpResponse(403, {"Content-Type": "text/plain"}, b"Open the link again.")
        lines: list[bytes] = []
        while len(lines) < 16 and lines[-1:] != [b"\r\n"]:
            lines.append(body.readline(min(4096, length - sum(map(len, lines)))))
        headers = HeaderParser().parsestr(b"".join(lines[1:]).decode(errors="replace"))
        key = prefix + re.split(r"[/\\]", headers.get_filename() or "")[-1]
        rest = length - sum(map(len, lines))
        size = min(rest - len(lines[0]) - len(b"\r\n--"), most + 1)  # The page says if it is over.
        with self._new(key).open("wb") as file:
            while rest > 0 and (chunk := body.read(min(rest, _CHUNK_BYTES))):
                file.write(chunk[: max(size - file.tell(), 0)])
                rest -= len(chunk)
        if rest > 0:  # The browser gave up.
            self._place(key).unlink()
        return HttpResponse(303, {"Location": f"{back}?{urlencode({'key': key})}"})

    def _new(self, key: str) -> Path:
        make_folder(self.path)
        for old in self.path.glob("uploads/*/*"):
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink(missing_ok=True)
        self._place(key).parent.mkdir(parents=True, exist_ok=True)
        return self._place(key)

    def _place(self, key: str) -> Path:
        return self.path / "uploads" / key.partition("/")[0] / digest(key)
