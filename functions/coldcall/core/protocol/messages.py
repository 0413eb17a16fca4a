"""The JSON-RPC envelope, and the revision that a message speaks."""

from collections.abc import Callable
from typing import Any

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.protocol import revisions
from coldcall.core.protocol.errors import (
    InvalidRequest,
    MalformedMeta,
    MissingCapability,
    ParseError,
    ProtocolError,
    ToolError,
    UnsupportedVersion,
    excerpt,
)
from coldcall.core.protocol.revisions import Revision

VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
LOG_LEVEL = "io.modelcontextprotocol/logLevel"
SERVER_INFO = "io.modelcontextprotocol/serverInfo"
EVENTS = "io.modelcontextprotocol/events"
TASKS = "io.modelcontextprotocol/tasks"
APPS = "io.modelcontextprotocol/ui"
APP_MIME_TYPE = "text/html;profile=mcp-app"

LOG_LEVELS = ("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency")
MAX_ID_LENGTH = 1024

MessageId = str | int


class JsonRpcMessage:
    def __init__(self, id: MessageId | None, method: str, params: Json, meta: Json) -> None:
        self.id = id
        """None for a notification."""
        self.method, self.params, self.meta = method, params, meta

    def is_modern(self, stated: str | None) -> bool:
        """True if either the transport or `_meta` says so: neither can switch the checks off."""
        if stated in revisions.REVISIONS and stated not in revisions.LEGACY:
            return True
        return VERSION in self.meta and str(self.meta[VERSION]) not in revisions.LEGACY


class ClientProfile:
    """What is known of the other side for the length of one request."""

    def __init__(
        self, revision: Revision, capabilities: Json | None, log_level: str | None
    ) -> None:
        self.revision = revision
        self.capabilities = capabilities
        """None when there is no telling: a legacy client states them once, in `initialize`."""
        self.log_level = log_level
        """The least severe log message that it wants, or None for none."""

    @property
    def has_tasks(self) -> bool:
        return self.revision.modern and TASKS in extensions(self.capabilities)

    @property
    def shows_apps(self) -> bool | None:
        if self.capabilities is None:
            return None
        declared = extensions(self.capabilities).get(APPS)
        types = declared.get("mimeTypes", [APP_MIME_TYPE]) if isinstance(declared, dict) else None
        return isinstance(types, list) and APP_MIME_TYPE in types

    def require_tasks(self) -> None:
        if not self.has_tasks:
            reason = f"This needs a client that speaks MCP 2026-07-28 with the extension {TASKS}."
            if self.revision.modern:
                raise MissingCapability(reason, {"extensions": {TASKS: {}}})
            raise ToolError(reason)


def extensions(capabilities: Any) -> Json:
    declared = capabilities.get("extensions") if isinstance(capabilities, dict) else None
    return declared if isinstance(declared, dict) else {}


def parse(body: bytes) -> Any:
    if len(body) > codec.MAX_CONTAINERS < codec.containers(body):
        raise InvalidRequest(
            f"The request holds more than {codec.MAX_CONTAINERS} objects and arrays, or is nested "
            f"more than {codec.MAX_DEPTH} levels deep. Send less at a time."
        )
    try:
        return codec.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except codec.TooDeep as error:
        raise InvalidRequest(f"The request's {error}.") from None
    except ValueError as error:
        raise ParseError(f"The request is not JSON: {error}.") from None


def read_id(document: Any) -> MessageId | None:
    """The id to answer under, even when the rest of the message is wrong."""
    id_ = document.get("id") if isinstance(document, dict) else None
    usable = type(id_) is int or (type(id_) is str and len(id_) <= MAX_ID_LENGTH)
    return id_ if usable else None


def read_message(document: Any) -> JsonRpcMessage:
    if isinstance(document, list):
        raise InvalidRequest("Batches are not served. Send one JSON-RPC message at a time.")
    if not isinstance(document, dict) or document.get("jsonrpc") != "2.0":
        raise InvalidRequest('A message must be an object with "jsonrpc": "2.0".')
    method, params, id_ = document.get("method"), document.get("params"), read_id(document)
    if not isinstance(method, str):
        raise InvalidRequest('A message must name its "method" as a string.')
    if id_ is None and "id" in document:
        raise InvalidRequest(
            f'"id" must be an integer, or a string of at most {MAX_ID_LENGTH} characters.'
        )
    if params is None or params == []:  # PHP and Lua write an empty object as an array.
        params = {}
    if not isinstance(params, dict):
        raise InvalidRequest('"params" must be an object.')
    meta = params.get("_meta")
    return JsonRpcMessage(id_, method, params, meta if isinstance(meta, dict) else {})


def read_client(
    message: JsonRpcMessage, stated: str | None, cross_check: Callable[[], None] = lambda: None
) -> ClientProfile:
    """Settle the revision. `stated` is the version that the transport was told, if any.

    `cross_check` compares a modern message with its transport's copy of it. The specification
    puts that after the check of `_meta` and before the check of the version.
    """
    if not message.is_modern(stated):
        version = stated or message.meta.get(VERSION) or revisions.UNSTATED.name
        if message.method == "initialize" and version not in revisions.REVISIONS:
            # Nothing is agreed yet, so the header only repeats the offer.
            version = revisions.agree(message.params.get("protocolVersion")).name
        return ClientProfile(_served(version), None, LOG_LEVELS[0])

    if not isinstance(version := message.meta.get(VERSION), str):
        raise MalformedMeta(f'params._meta must hold "{VERSION}" as a string.')
    if not isinstance(capabilities := message.meta.get(CAPABILITIES), dict):
        raise MalformedMeta(f'params._meta must hold "{CAPABILITIES}" as an object.')
    cross_check()
    revision = _served(version)
    log_level = message.meta.get(LOG_LEVEL)
    if log_level is not None and log_level not in LOG_LEVELS:
        raise MalformedMeta(f'"{LOG_LEVEL}" must be one of {", ".join(LOG_LEVELS)}.')
    return ClientProfile(revision, capabilities, log_level)


def _served(version: str) -> Revision:
    if version not in revisions.REVISIONS:
        raise UnsupportedVersion(
            f"Protocol version {excerpt(version)} is not served.",
            data={"supported": list(revisions.REVISIONS), "requested": version[:100]},
        )
    return revisions.REVISIONS[version]


def success(id_: MessageId | None, result: Json) -> Json:
    return {"jsonrpc": "2.0", "id": id_, "result": result}


def failure(id_: MessageId | None, error: ProtocolError) -> Json:
    # JSON-RPC writes an unknown id as null. MCP's schema allows only leaving it out.
    return {"jsonrpc": "2.0", **({} if id_ is None else {"id": id_}), "error": error.to_wire()}


def notification(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "method": method, "params": params}
