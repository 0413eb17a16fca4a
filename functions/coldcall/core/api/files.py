"""A file that the user has handed over."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path


class File:
    """Name it as the type of a tool's parameter, or of the items of a list."""

    def __init__(self, name: str, mime_type: str, size: int, fetch: Callable[[], Path]) -> None:
        self.name = name
        """It has no folder, and no control character."""
        self.mime_type = mime_type
        """What the sender said, or what the name suggests. Nothing has checked it."""
        self.size = size
        self._fetch = fetch

    @cached_property
    def path(self) -> Path:
        """A copy, which is removed when the call ends."""
        return self._fetch()

    def read(self) -> bytes:
        return self.path.read_bytes()

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"File({self.name!r}, {self.mime_type!r}, {self.size})"
