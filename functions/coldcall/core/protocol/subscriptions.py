"""What a connected client subscribes to, and what a change tells it, in either era's way."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Final, NamedTuple

from coldcall.core.codec import Json
from coldcall.core.manifest.document import Manifest
from coldcall.core.protocol import messages, revisions
from coldcall.core.protocol.errors import InvalidParams, ProtocolError
from coldcall.core.protocol.messages import ClientProfile, JsonRpcMessage, MessageId
from coldcall.core.protocol.request import member

MAX_URIS = 100

_SUBSCRIPTION_ID = "io.modelcontextprotocol/subscriptionId"
_MODERN_METHODS = ("subscriptions/listen",)
_LEGACY_METHODS = ("resources/subscribe", "resources/unsubscribe")
_LISTS: Final = ("tools", "prompts", "resources")
_READER = ClientProfile(revisions.LATEST, {}, None)


class _Listener(NamedTuple):
    lists: set[str]
    seen: dict[str, object]
    """What each subscribed resource held when it was last read."""


class Subscriptions:
    def __init__(self, manifest: Manifest, read: Callable[[str, ClientProfile], Json]) -> None:
        """`read` gives the server's reply to `resources/read`."""
        self._read = read
        self._lists = _lists(manifest)
        # By the id of `subscriptions/listen`. A legacy connection is one listener, under None.
        self._listeners: dict[MessageId | None, _Listener] = {None: _Listener(set(), {})}
        self._unacknowledged: dict[MessageId | None, _Listener] = {}

    def handles(self, message: JsonRpcMessage, client: ClientProfile) -> bool:
        return message.method in (_MODERN_METHODS if client.revision.modern else _LEGACY_METHODS)

    def handle(self, message: JsonRpcMessage, client: ClientProfile, manifest: Manifest) -> Json:
        """The reply. A modern subscription gets none while it lasts, but an acknowledgement."""
        if client.revision.modern:
            return self._listen(message.id, member(message.params, "notifications", dict), manifest)
        uri, seen = member(message.params, "uri", str), self._listeners[None].seen
        if message.method == "resources/unsubscribe":
            seen.pop(uri, None)
            return messages.success(message.id, {})
        if len(seen) >= MAX_URIS:
            raise InvalidParams(f"At most {MAX_URIS} resources can be subscribed to.")
        reply = self._read(uri, ClientProfile(client.revision, client.capabilities, None))
        if "error" in reply:
            return reply | {"id": message.id}
        seen[uri] = _contents(reply)
        return messages.success(message.id, {})

    def settle(self, id_: MessageId, wanted: bool) -> None:
        """A subscription begins only as its acknowledgement is sent, which nothing may precede."""
        if (listener := self._unacknowledged.pop(id_, None)) and wanted:
            self._listeners[id_] = listener

    def tell_of_lists(self) -> None:
        self._listeners[None].lists.update(_LISTS)

    def end(self, id_: MessageId) -> None:
        self._listeners.pop(id_, None)

    def list_changes(self, manifest: Manifest) -> Iterator[Json]:
        before, self._lists = self._lists, _lists(manifest)
        for id_, listener in list(self._listeners.items()):
            for name in _LISTS:
                if name in listener.lists and before[name] != self._lists[name]:
                    yield _notification(id_, f"{name}/list_changed", {})

    def resource_changes(self) -> Iterator[Json]:
        """A function cannot say when its result changes, so a subscribed one is read again."""
        for id_, (_, seen) in list(self._listeners.items()):
            for uri, before in list(seen.items()):
                with suppress(ProtocolError):
                    now = _contents(self._read(uri, _READER))
                    if now != before and uri in seen and id_ in self._listeners:
                        seen[uri] = now
                        yield _notification(id_, "resources/updated", {"uri": uri})

    def _listen(self, id_: MessageId | None, wanted: Json, manifest: Manifest) -> Json:
        uris = wanted.get("resourceSubscriptions") or []
        if not isinstance(uris, list) or len(uris) > MAX_URIS:
            raise InvalidParams(f"resourceSubscriptions must be a list of at most {MAX_URIS} URIs.")
        offered = manifest.capabilities
        lists = [name for name in _LISTS if name in offered and wanted.get(f"{name}ListChanged")]
        read = {uri: _contents(self._read(uri, _READER)) for uri in uris if isinstance(uri, str)}
        seen = {uri: contents for uri, contents in read.items() if contents is not None}
        self._unacknowledged[id_] = _Listener(set(lists), seen)

        agreed: Json = {f"{name}ListChanged": True for name in sorted(lists)}
        agreed |= {"resourceSubscriptions": list(seen)} if seen else {}
        return _notification(id_, "subscriptions/acknowledged", {"notifications": agreed})


def _notification(id_: MessageId | None, name: str, params: Json) -> Json:
    tag = {} if id_ is None else {"_meta": {_SUBSCRIPTION_ID: id_}}
    return messages.notification(f"notifications/{name}", params | tag)


def _contents(reply: Json) -> object:
    contents = reply.get("result", {}).get("contents")
    return contents and [(item.get("text"), item.get("blob")) for item in contents]


def _lists(manifest: Manifest) -> dict[str, object]:
    shown = {name: manifest.entries(name) for name in _LISTS}
    shown["resources"] = [*shown["resources"], *manifest.entries("resourceTemplates")]
    return {name: [entry.definition for entry in shown[name]] for name in _LISTS}
