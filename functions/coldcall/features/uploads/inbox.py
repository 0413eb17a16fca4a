"""Where users' files wait for their calls, and what a call's ledger says of each.

Format 1 of that is a `Received`, as a JSON object.
"""

import re
from pathlib import Path
from typing import NamedTuple, Protocol

from coldcall.features.state.files import MAX_NAME_LENGTH, MIME_TYPE, guess_type

FORM_SECONDS = 3600


class Received(NamedTuple):
    key: str
    etag: str
    """Only this version is read, since the form that sent it can be sent again."""
    name: str
    mime_type: str
    size: int
    format: int = 1


class Inbox(Protocol):
    def form(self, prefix: str, most_bytes: int, back: str) -> tuple[str, dict[str, str]]:
        """The action and the fields of a form that stores a file, and then goes `back`."""

    def describe(self, key: str) -> tuple[str, int] | None:
        """Its ETag and its size."""

    def put(self, key: str, source: Path) -> str:
        """Its ETag."""

    def copy(self, key: str, etag: str, to: Path) -> bool:
        """False if it is gone, or has been replaced."""


def plain_name(given: str) -> str:
    """Short enough for any file system, with its ending."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1])).strip()
    while len(name.encode()) > MAX_NAME_LENGTH:
        name = name[: len(name) // 2 - 1] + name[len(name) // 2 :]
    return name if name.strip(".") else "file"


def media_type(stated: str, name: str) -> str:
    return stated if re.fullmatch(MIME_TYPE, stated, re.ASCII) else guess_type(name, False)


def in_words(size: int) -> str:
    return f"{size / 2**20:.4g} MB" if size >= 2**20 else f"{size:,} bytes"
