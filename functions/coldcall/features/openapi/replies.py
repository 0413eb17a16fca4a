"""From a service's reply to a tool's result."""

from email.message import Message
from typing import Any

from urllib3 import HTTPHeaderDict

from coldcall.core import codec
from coldcall.core.codec import Json
from coldcall.core.content.blocks import Audio, Content, EmbeddedResource, Image, ToolResult
from coldcall.core.protocol.errors import ToolError
from coldcall.features.openapi.target import Route
from coldcall.features.upstream.credentials import Incoming, Proof

_MESSAGE_LENGTH = 2000


def without_credentials(reply: Incoming, proof: Proof) -> Incoming:
    headers = HTTPHeaderDict()
    for name, value in reply.headers.items():
        headers.add(name, proof.hidden_in(value.encode()).decode())
    reply = Incoming(reply.status, headers, proof.hidden_in(reply.body))
    if proof.secrets and (charset := _media(reply).get_content_charset("utf-8")) != "utf-8":
        text = _text(reply).encode(errors="replace")
        if (hidden := proof.hidden_in(text)) != text:
            return reply._replace(body=hidden.decode().encode(charset, errors="replace"))
    return reply


def success(reply: Incoming, route: Route, schema: Json | None) -> ToolResult:
    try:
        value = _keep(_json(reply, route), route.outputs, (route.outline and schema) or {})
    except ValueError:
        result = _without_json(reply, route)
    else:
        result = ToolResult(codec.dumps(value).decode(), structured=value)
    if route.outline == "object" and not isinstance(result.structured, dict):
        result.structured = {"result": result.structured}
    names = [name for name in route.reply_headers if name in reply.headers]
    if names:
        result.content.append("\n".join(f"{name}: {reply.headers[name]}" for name in names))
    return result


def refusal(reply: Incoming, shown: Json | None) -> ToolResult:
    message = _text(reply) if shown is None else _shown_part(reply, shown)
    return ToolResult(f"HTTP {reply.status}: {message[:_MESSAGE_LENGTH]}", is_error=True)


def _json(reply: Incoming, route: Route) -> Any:
    labelled = _media(reply).get_content_type().endswith(("/json", "+json"))
    if not (labelled or route.outputs is not None or route.promises_body):
        raise ValueError("Neither the reply nor its document says that it is JSON")
    return codec.loads(_text(reply).encode())


def _without_json(reply: Incoming, route: Route) -> ToolResult:
    succeeded, is_empty = f"The call succeeded (HTTP {reply.status})", not reply.body.strip()
    if route.promises_body and not route.outline:
        raise ToolError(f"{succeeded}, but did not return the JSON that was expected.")
    # A tool that publishes a schema owes structured content, whatever the reply.
    nothing: Any = route.outline and ([] if route.outline == "array" else {})
    if is_empty:
        return ToolResult(f"{succeeded}." if route.outline else (), structured=nothing)
    if route.outputs is not None:
        return ToolResult(
            f"{succeeded}. Its reply is not JSON, so is withheld.", structured=nothing
        )
    block = _block(reply, _media(reply).get_content_type())
    is_data = route.outline and isinstance(block, str)
    return ToolResult(block, structured=block if is_data else nothing)


def _block(reply: Incoming, media_type: str) -> str | Content:
    if media_type.startswith("text/") or media_type.endswith(("xml", "yaml", "json")):
        return _text(reply)
    if media := {"image": Image, "audio": Audio}.get(media_type.partition("/")[0]):
        return media(reply.body, media_type)
    return EmbeddedResource("reply://body", blob=reply.body, mime_type=media_type)


def _shown_part(reply: Incoming, shown: Json) -> str:
    """Text that is no object's property could say anything, so it is withheld too."""
    try:
        value = codec.loads(_text(reply).encode())
    except ValueError:
        value = None
    if isinstance(value, list):
        value = [item for item in value if isinstance(item, dict)]
    kept = _keep(value, shown, {}) if isinstance(value, dict | list) else None
    return codec.dumps(kept).decode() if kept else "this tool does not show the service's message."


def _keep(value: Any, shown: Json | None, outline: Json) -> Any:
    """`shown` is a tree of property names. An empty branch shows all that is under it.

    A lone value where the `outline` has an object could say anything, so it becomes null.
    """
    if shown is None:
        return value
    if isinstance(value, list):
        return [_keep(item, shown, outline.get("items", outline)) for item in value]
    if isinstance(value, dict):
        members = outline.get("properties", {})
        return {
            name: _keep(item, shown[name] or None, members.get(name, outline))
            for name, item in value.items()
            if name in shown
        }
    return None if outline.keys() & {"properties", "items", "anyOf"} else value


def _media(reply: Incoming) -> Message:
    header = Message()
    header["Content-Type"] = reply.headers.get("Content-Type", "")
    return header


def _text(reply: Incoming) -> str:
    try:
        text = reply.body.decode(_media(reply).get_content_charset("utf-8"), errors="replace")
    except LookupError:  # The call has had its effect, whatever the service calls its charset.
        text = reply.body.decode(errors="replace")
    return text.removeprefix("\ufeff")
