"""Modern requests copy parts of their body into headers. The copies must be true.

A proxy may route or refuse by a header while the server acts on the body
(specification: Streamable HTTP, "Server Validation").
"""

import base64
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.manifest.entries import Entry
from coldcall.core.protocol.errors import HeaderMismatch, excerpt
from coldcall.core.protocol.messages import (
    CAPABILITIES,
    EVENTS,
    VERSION,
    JsonRpcMessage,
    extensions,
)

NAMED_BY = {
    "tools/call": "name",
    "prompts/get": "name",
    "resources/read": "uri",
    "events/subscribe": "name",
    "events/unsubscribe": "name",
    "tasks/get": "taskId",
    "tasks/update": "taskId",
    "tasks/cancel": "taskId",
}

_PREFIX, _SUFFIX = "=?base64?", "?="


def check_message(headers: Mapping[str, str], message: JsonRpcMessage) -> None:
    if (sent := headers.get("mcp-protocol-version")) != message.meta[VERSION]:
        raise _mismatch("MCP-Protocol-Version", sent)
    if (sent := headers.get("mcp-method")) != message.method:
        raise _mismatch("Mcp-Method", sent)
    # The draft of events, which ChatGPT speaks, did not have that header.
    is_excused = message.method.startswith("events/") and "mcp-name" not in headers
    if is_excused and EVENTS not in extensions(message.meta.get(CAPABILITIES)):
        return
    if message.method in NAMED_BY:
        _compare(headers, "Mcp-Name", message.params.get(NAMED_BY[message.method]))


def check_arguments(headers: Mapping[str, str], entry: Entry, arguments: Json) -> None:
    for name, path in entry.policy.headers.items():
        header, value = f"Mcp-Param-{name}", _at(arguments, path)
        # A blank argument can be read as an absent one, and its header is blank too.
        if value is not None or headers.get(header.lower()) != "":
            _compare(headers, header, value)


def for_message(message: JsonRpcMessage, entry: Entry | None) -> dict[str, str]:
    """The headers that a client sends with a modern message."""
    values = {"MCP-Protocol-Version": message.meta[VERSION], "Mcp-Method": message.method}
    values["Mcp-Name"] = message.params.get(NAMED_BY.get(message.method, ""))
    for name, path in (entry.policy.headers if entry else {}).items():
        values[f"Mcp-Param-{name}"] = _at(message.params.get("arguments"), path)
    return {name: _encode(_spell(value)) for name, value in values.items() if value is not None}


def _at(value: Any, path: Sequence[str]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _compare(headers: Mapping[str, str], header: str, value: Any) -> None:
    sent = headers.get(header.lower())
    if sent is None and value is None:
        return
    if sent is None or value is None or not _same(_decode(header, sent), value):
        raise _mismatch(header, sent)


def _same(text: str, value: Any) -> bool:
    if isinstance(value, str):
        return text == value
    if type(value) in (int, float) and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        return bool(Decimal(text) == Decimal(repr(value)))
    return not isinstance(value, dict | list) and text == _spell(value)


def _spell(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _is_wrapped(text: str) -> bool:
    return text.startswith(_PREFIX) and text[len(_PREFIX) :].endswith(_SUFFIX)


def _is_plain(text: str) -> bool:
    return text.isascii() and text.replace("\t", " ").isprintable()


def _encode(text: str) -> str:
    if _is_plain(text) and text == text.strip() and not _is_wrapped(text):
        return text
    return _PREFIX + base64.b64encode(text.encode()).decode() + _SUFFIX


def _decode(header: str, sent: str) -> str:
    try:
        if _is_wrapped(sent):
            return base64.b64decode(sent[len(_PREFIX) : -len(_SUFFIX)], validate=True).decode()
        if _is_plain(sent):
            return sent
    except ValueError:
        pass
    raise HeaderMismatch(f"The {header} header must be plain ASCII, or UTF-8 as =?base64?...?=.")


def _mismatch(header: str, sent: str | None) -> HeaderMismatch:
    if sent is None:
        return HeaderMismatch(f"The {header} header is missing.")
    return HeaderMismatch(f"The {header} header, {excerpt(sent)}, does not match the body.")
