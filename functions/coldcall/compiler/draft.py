"""A manifest before it is finished, and how each feature adds to it."""

import importlib.util
import pkgutil
from pathlib import Path

from coldcall import features
from coldcall.compiler.problems import Problem
from coldcall.compiler.scan import Found
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Entry, Kind
from coldcall.core.manifest.settings import Settings
from coldcall.core.manifest.targets import Declared
from coldcall.core.manifest.wiring import Era, WiredMethod, WiredPath, Wiring

Places = dict[tuple[Kind, str], tuple[str, int]]
"""The file and line of each entry, by kind and name."""


class Draft:
    """A reference such as `methods:get` is to a module of the feature that gives it."""

    folder: str | None = None
    """Its files are deployed beside the manifest."""
    _feature = ""

    def __init__(
        self, root: Path, settings: Settings, noted: list[Found], problems: list[Problem]
    ) -> None:
        self.root, self.settings, self.problems = root, settings, problems
        self.entries: list[Entry] = []
        self.places: Places = {}
        self.hooks: list[Declared] = []
        self.capabilities: Json = {}
        self.extensions: Json = {}
        self.data: Json = {}
        """What the features will find in `Manifest.data`."""
        self._noted = noted
        self._methods: dict[str, WiredMethod] = {}
        self._paths: dict[str, WiredPath] = {}
        self._parts: dict[str, str] = {}
        self._gates: dict[str, str] = {}

    def declared(self, role: str) -> list[Found]:
        """The declarations that make no entry, from any module that the project imports."""
        return [found for found in self._noted if found.declaration.role == role]

    def add(self, entry: Entry) -> None:
        if taken := self.places.get((entry.kind, entry.name)):
            message = f"{entry.name} is a tool that coldcall adds. Rename yours."
            self.problems.append(Problem(*taken, message))
        self.places[entry.kind, entry.name] = "coldcall", 0
        self.entries.append(entry._replace(traits=entry.traits._replace(origin="build")))

    def method(
        self, name: str, answer: str, era: Era = "both", capability: str | None = None
    ) -> None:
        self._methods[name] = WiredMethod(f"{self._feature}.{answer}", era, capability)

    def path(self, prefix: str, serve: str, is_page: bool = False) -> None:
        self._paths[prefix] = WiredPath(f"{self._feature}.{serve}", is_page)

    def part(self, role: str, make: str) -> None:
        self._parts[role] = f"{self._feature}.{make}"

    def gate(self, mode: str, make: str) -> None:
        self._gates[mode] = f"{self._feature}.{make}"

    def wire(self) -> Wiring:
        """Give the draft to `wire` in the `wiring.py` of each feature that has one."""
        for feature in pkgutil.iter_modules(features.__path__, "features."):
            self._feature, name = feature.name, f"coldcall.{feature.name}.wiring"
            if importlib.util.find_spec(name):
                importlib.import_module(name).wire(self)
        return Wiring(self._methods, self._paths, self._parts, self._gates)
