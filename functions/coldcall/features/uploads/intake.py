"""Turns a call's file arguments into `File`s. Each is got once, and later rounds read that copy."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from coldcall.core.api.files import File
from coldcall.core.calls.run import Run
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import FileSlot
from coldcall.core.protocol.errors import ToolError
from coldcall.core.questions.replay import Question, Replay, digest
from coldcall.core.services import Services
from coldcall.features.state.owners import file_prefix
from coldcall.features.uploads.inbox import Inbox, Received

_SIGNATURE = re.compile(
    r"(?<=[?&])(x-amz-[\w-]+|x-goog-[\w-]+|sig|signature|expires|ts|s[et]|sk[a-z]+)=[^&]*", re.I
)
_NO_PAGE = (
    "This needs a file as {}, and there is no page to send one on. Give its download_url, which "
    "for a small file can be a data: URL."
)


def maker(services: Services) -> Callable[[Run], "Intake"]:
    return Intake


class Intake:
    """For the length of one run."""

    def __init__(self, run: Run) -> None:
        self._run, self._slots = run, run.entry.traits.files
        self._urls: dict[tuple[str, int], str] = {}
        self._at_hand: dict[str, Path] = {}
        self._files: list[File] = []

    def set_aside(self, arguments: Json) -> Json:
        """A URL can be secret, long, and signed anew each time. A repeat is known by the rest."""

        def plain(name: str, number: int, given: Any) -> Any:
            if not isinstance(url := isinstance(given, dict) and given.get("download_url"), str):
                return given
            self._urls[name, number] = url
            return given | {"download_url": digest(_SIGNATURE.sub("", url))}

        if self._run.request.channel.task:  # That was done when it was accepted.
            return arguments
        changed = dict(arguments)
        for name in self._slots.keys() & arguments.keys():
            if isinstance(given := arguments[name], list):
                changed[name] = [plain(name, number, each) for number, each in enumerate(given)]
            elif given in ({}, ""):  # How some models leave an argument out.
                del changed[name]
            else:
                changed[name] = plain(name, 0, given)
        return changed

    def receive(self, checked: Json) -> Json:
        """The user is asked first, so that nothing is fetched for a call that then waits."""
        replay = self._run.scope.replay
        assert replay
        received = {
            name: self._ask(replay, name, slot)
            for name, slot in self._slots.items()
            if slot.required and not checked.get(name)
        }
        for name, slot in self._slots.items():
            given: Any = checked.get(name) if slot.many else [checked.get(name)]
            if given and all(isinstance(each, dict) and "download_url" in each for each in given):
                received[name] = replay.once(["file", name], partial(self._fetch, name, given))
        values: Json = {}
        for name, described in received.items():
            files = [self._file(Received(**each)) for each in described]
            values[name] = files if self._slots[name].many else files[0]
        return values

    def make_ready(self) -> None:
        """One that is gone must stop the call before it has done anything."""
        for file in self._files:
            _ = file.path

    def _ask(self, replay: Replay, name: str, slot: FileSlot) -> list[Json]:
        def read(response: Json) -> list[Json]:
            return list(response.get("files", ()))

        params = {"mode": "url", "message": name, "url": ""}
        request = {"method": "elicitation/create", "params": params}
        question = Question("elicit_url", request, read, {"uploads": slot._asdict()})
        if not (replay.can_put(question) or replay.has_answered(question)):
            raise ToolError(_NO_PAGE.format(name))
        if not (files := replay.ask(question, None)):
            raise ToolError("The user sent no file, so nothing was done.")
        return files

    def _fetch(self, name: str, given: list[Json]) -> list[Json]:
        from coldcall.features.uploads.downloading import download  # It loads urllib3.

        run, received = self._run, []
        for number, each in enumerate(given):
            key = f"{file_prefix(run.request.caller.subject)}upload-{os.urandom(16).hex()}"
            path, limit = self._folder / str(len(self._at_hand)), self._slots[name].most_bytes
            whole = each | {"download_url": self._urls.get((name, number), each["download_url"])}
            about = download(whole, path, limit, run.services, run.request.deadline)
            self._at_hand[key] = path
            received.append(Received(key, self._inbox.put(key, path), *about, path.stat().st_size))
        return [each._asdict() for each in received]

    def _file(self, received: Received) -> File:
        def fetch() -> Path:
            path = Path(tempfile.mkdtemp(dir=self._folder), received.name)
            if received.key in self._at_hand:
                return self._at_hand[received.key].rename(path)
            if not self._inbox.copy(received.key, received.etag, path):
                raise ToolError(f"The file {received.name} is gone. The user must send it again.")
            return path

        self._files.append(File(received.name, received.mime_type, received.size, fetch))
        return self._files[-1]

    @property
    def _inbox(self) -> Inbox:
        inbox: Inbox = self._run.services.part("inbox")
        return inbox

    @cached_property
    def _folder(self) -> Path:
        folder = tempfile.mkdtemp(prefix="coldcall-")
        self._run.afterwards.append(partial(shutil.rmtree, folder, ignore_errors=True))
        return Path(folder)
