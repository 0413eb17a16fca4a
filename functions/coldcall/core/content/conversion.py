"""From the values that a function gives to content blocks and messages on the wire."""

import sys
from typing import Any

from coldcall.core.codec import Json
from coldcall.core.content.blocks import Content, Message
from coldcall.core.protocol import outcomes
from coldcall.core.schema import encoding


def messages(value: Any) -> list[Json]:
    value = restated(value)
    items = value if isinstance(value, list | tuple) and not isinstance(value, Message) else [value]
    turns = [_turn(item) for item in items]
    if any(turn.role not in ("user", "assistant") for turn in turns):
        raise encoding.Unencodable("a message's role must be user or assistant")
    return [{"role": turn.role, "content": block(turn.content)} for turn in turns]


def restated(value: Any) -> Any:
    if "mcp" not in sys.modules and "mcp_types" not in sys.modules:
        return value
    from coldcall.core.content import sdk  # Paid for only by projects that import the MCP SDK.

    return sdk.restated(value)


def _turn(item: Any) -> Message:
    match item:
        case Message():
            return item
        case {"role": role, "content": {"type": "text", "text": content} | content}:
            return Message(role, content)
    return Message("user", item)


def block(item: Any) -> Json:
    item = restated(item)
    if isinstance(item, Content):
        made: Json = encoding.plain(item.block)
    else:
        made = outcomes.text(item if isinstance(item, str) else encoding.text(encoding.plain(item)))
    encoding.text(made)
    return made
