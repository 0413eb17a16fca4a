"""manifest.json. `Manifest.of` is the one place that writes it, and `Manifest` reads it."""

import json
from collections.abc import Iterable, Iterator

import orjson

from coldcall import codec
from coldcall.codec import Json
from coldcall.manifest.entries import KINDS, Access, Entry, Kind, Policy, Template, with_ticket
from coldcall.manifest.settings import Settings
from coldcall.manifest.targets import TAGS, TARGETS, Declared
from coldcall.manifest.typed import from_json, to_json

FORMAT = 2

_OPTIONAL = ("connections", "tracing", "search")


class Manifest:
    """Entries are made on demand, so that a request does not pay for those it never touches."""

    folder: str | None = None
    """Where the file that `search = "meaning"` needs is, if it is not beside the manifest."""

    def __init__(self, document: Json) -> None:
        if document.get("format") == 1:
            from coldcall.manifest import format_1

            document = _document(*format_1.read(document))
        if document.get("format") != FORMAT:
            raise ValueError(
                f"The manifest has format {document.get('format')!r}, and this release of "
                f"coldcall reads formats up to {FORMAT}. Build it again."
            )
        self._document = document
        self._entries: dict[tuple[Kind, str], Entry] = {}
        self.settings = Settings(**document["settings"])
        self.capabilities: Json = document["capabilities"]
        self.scopes: list[str] = document["scopes"]
        self.hooks = [Declared(*hook) for hook in document["hooks"]]
        self.optional = {name: document[name] for name in _OPTIONAL if name in document}
        self.connections: list[str] = document.get("connections", [])
        self.tracing: list[str] = document.get("tracing", [])
        """The modules that set OpenTelemetry up. Every call imports them."""
        self.has_page = bool(self.settings.ask_by_link or self.connections)

    @classmethod
    def of(
        cls,
        settings: Settings,
        entries: Iterable[Entry],
        hooks: list[Declared],
        capabilities: Json,
        **optional: object,
    ) -> "Manifest":
        document = _document(settings, entries, hooks, capabilities)
        return cls(document | {name: optional[name] for name in _OPTIONAL if optional.get(name)})

    @classmethod
    def read(cls, path: str) -> "Manifest":
        with open(path, "rb") as file:
            data = file.read()
        document = orjson.loads(data)
        # The search for long numbers takes longer than the parse, so `encode` has done it.
        return cls(json.loads(data) if document.get("longNumbers") else document)

    def encode(self, indent: bool = False) -> bytes:
        document = self._document
        try:
            orjson.dumps(document)
        except TypeError:  # An integer past 64 bits, which orjson would read back as a float.
            document = document | {"longNumbers": True}
        return codec.dumps(document, orjson.OPT_INDENT_2 if indent else 0)

    def entries(self, *kinds: Kind) -> list[Entry]:
        """Of these kinds, or of all."""
        return [self._entry(kind, name) for kind in kinds or KINDS for name in self._document[kind]]

    def get(self, kind: Kind, name: str) -> Entry | None:
        return self._entry(kind, name) if name in self._document[kind] else None

    def listing(self, kind: Kind, tickets: bool = False) -> Iterator[tuple[str, Json, Access]]:
        """All that a list needs of each entry: its name, its definition and who may see it.

        With `tickets`, a tool that asks questions shows the argument that claims an answer.
        """
        only_pinned = kind == "tools" and self.settings.search
        for name, stored in self._document[kind].items():
            if not only_pinned or stored["policy"].get("pinned"):
                access = from_json(Access, stored["policy"].get("access", {}))
                definition, asks = stored["definition"], tickets and stored["policy"].get("asks")
                yield name, with_ticket(definition) if asks else definition, access

    def _entry(self, kind: Kind, name: str) -> Entry:
        if (entry := self._entries.get((kind, name))) is None:
            stored = self._document[kind][name]
            [(tag, target)] = stored["target"].items()
            entry = self._entries[kind, name] = Entry(
                kind,
                stored["definition"],
                from_json(Policy, stored["policy"]),
                from_json(TARGETS[tag], target),
                from_json(Template, stored["template"]) if "template" in stored else None,
            )
        return entry


def _document(
    settings: Settings, entries: Iterable[Entry], hooks: list[Declared], capabilities: Json
) -> Json:
    document: Json = {"format": FORMAT, "settings": to_json(settings)} | {k: {} for k in KINDS}
    scopes: set[str] = set()
    for entry in sorted(entries, key=lambda entry: entry.name):
        scopes |= entry.policy.access.scopes
        document[entry.kind][entry.name] = {
            "definition": entry.definition,
            "policy": to_json(entry.policy),
            "target": {TAGS[type(entry.target)]: to_json(entry.target)},
        } | ({"template": to_json(entry.template)} if entry.template else {})
    rest = {"hooks": [*map(list, hooks)], "scopes": sorted(scopes), "capabilities": capabilities}
    return document | rest
