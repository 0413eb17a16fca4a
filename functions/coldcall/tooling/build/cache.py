"""Keeps the slow parts of an artifact between builds, and lends them out as hard links."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import msgspec

# SAM neither copies nor watches .aws-sam/, and empties only its build/.
FOLDER = ".aws-sam/coldcall"


class Cache:
    """Holds the latest folder under each name, with an index that says it is whole."""

    def __init__(self, home: Path) -> None:
        self.home = home

    def folder(self, name: str, inputs: object, fill: Callable[[Path], object]) -> Path:
        """What `fill` makes of an empty folder. `inputs` must be all that this depends on."""
        folder, index = self.home / name, self.home / f"{name}.index"
        with suppress(FileNotFoundError):
            if index.read_text() == _fingerprint(inputs, folder):
                return folder
        self.forget(name)
        fill(draft := self.draft())
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
        draft.rename(folder)
        index.write_text(_fingerprint(inputs, folder))
        return folder

    def forget(self, name: str) -> None:
        (self.home / f"{name}.index").unlink(missing_ok=True)

    def draft(self) -> Path:
        """Always a new name, since the children of a killed build may still write to the last."""
        return Path(mkdtemp(prefix="draft-", dir=self.home))


@contextmanager
def opened(root: Path) -> Iterator[Cache]:
    """One build of a project runs at a time. The lock ends with its process, however that ends."""
    with ExitStack() as stack:
        home = root / FOLDER
        if not os.access(root, os.W_OK):
            home = Path(stack.enter_context(TemporaryDirectory()))
        home.mkdir(parents=True, exist_ok=True)
        # The one file lock in the standard library that every platform has.
        lock = stack.enter_context(closing(sqlite3.connect(home / "lock", timeout=86_400)))
        lock.execute("BEGIN EXCLUSIVE")
        try:
            yield Cache(home)
        finally:
            for draft in home.glob("draft-*"):
                shutil.rmtree(draft, ignore_errors=True)


def files(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Each file by its relative path. pathlib takes several times as long over so many."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from files(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry.stat()


def link(source: Path | str, destination: Path | str) -> None:
    """Whoever changes a file in `destination` afterwards must replace it, and not write into it."""
    with suppress(FileExistsError):
        os.mkdir(destination)
    for entry in os.scandir(source):
        path = f"{destination}/{entry.name}"
        if entry.is_dir():
            link(entry.path, path)
            continue
        try:
            os.link(entry.path, path)
        except OSError:  # The name is taken, or this file system has no hard links.
            copy(entry.path, Path(path))


def copy(source: Path | str, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    destination.unlink(missing_ok=True)
    shutil.copy(source, destination)


def _fingerprint(inputs: object, folder: Path) -> str:
    """It covers the files too, since an edit to an artifact reaches them through the links."""
    state = [(os.fsencode(path), s.st_size, s.st_mtime_ns, s.st_mode) for path, s in files(folder)]
    return hashlib.sha256(msgspec.msgpack.encode([inputs, state])).hexdigest()
