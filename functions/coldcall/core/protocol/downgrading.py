"""Definitions and results are made in the latest form, and reshaped here for older revisions."""

from typing import Any

from coldcall.core.codec import Json
from coldcall.core.protocol.outcomes import text
from coldcall.core.protocol.revisions import Revision


def definition(latest: Json, revision: Revision) -> Json:
    shaped = {key: value for key, value in latest.items() if key not in revision.lacks}
    if revision.structured == "object" and not _is_object(shaped.get("outputSchema")):
        shaped["outputSchema"] = _wrap_schema(shaped["outputSchema"])
    return shaped


def tool_result(latest: Json, output_schema: Json | None, revision: Revision) -> Json:
    if revision.structured == "any":
        return latest
    shaped = latest | {"content": [content(block, revision) for block in latest["content"]]}
    if "structuredContent" in shaped:
        value = shaped["structuredContent"]
        if revision.structured == "never":
            del shaped["structuredContent"]
        elif not (isinstance(value, dict) and _is_object(output_schema)):
            shaped["structuredContent"] = {"result": value}
    return shaped


def prompt_result(latest: Json, revision: Revision) -> Json:
    shaped = [item | {"content": content(item["content"], revision)} for item in latest["messages"]]
    return latest | {"messages": shaped}


def content(block: Json, revision: Revision) -> Json:
    """A block of a type that the revision lacks becomes the nearest that it has."""
    if block["type"] not in revision.lacks:
        return block
    if block["type"] == "audio":
        sound = {"uri": "audio://content", "mimeType": block["mimeType"], "blob": block["data"]}
        return {"type": "resource", "resource": sound}
    return text(f"{block['name']}: {block['uri']}")


def _is_object(schema: Json | None) -> bool:
    return schema is None or schema.get("type") == "object"


def _wrap_schema(schema: Json) -> Json:
    # A schema with an $id is its own root wherever it stands, so its references stay right.
    inner = dict(schema) if "$id" in schema else _rebase(schema)
    dialect = {"$schema": inner.pop("$schema")} if "$schema" in inner else {}
    return dialect | {"type": "object", "properties": {"result": inner}, "required": ["result"]}


def _rebase(node: Any) -> Any:
    if isinstance(node, list):
        return [_rebase(item) for item in node]
    if not isinstance(node, dict):
        return node
    moved = {key: _rebase(value) for key, value in node.items()}
    target = node.get("$ref")
    if isinstance(target, str) and (target == "#" or target.startswith("#/")):
        moved["$ref"] = "#/properties/result" + target[1:]
    return moved
