"""How an argument that takes a file is found in a signature, and published."""

import types
from typing import Annotated, Any, Union, get_args, get_origin

from coldcall.compiler.problems import Unusable
from coldcall.core.api.files import File
from coldcall.core.codec import Json
from coldcall.core.manifest.entries import FileSlot

MOST_FILES = 20

_MOST_BYTES = 500 * 2**20
"""Lambda's /tmp holds 512 MB."""
_MEMBERS = ("download_url", "file_id", "mime_type", "file_name")
_ADVICE = {
    True: "If the user has attached no file, leave this out, and they get a link to send one.",
    False: "Leave this out unless the user has attached a file.",
}


def slot_of(hint: Any, has_default: bool) -> FileSlot | None:
    """None for a type that has nothing to do with files."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is File:
        return FileSlot(required=not has_default)
    inner = next(filter(None, (slot_of(each, has_default) for each in arguments)), None)
    if inner is None:
        return None
    if origin is Annotated:
        limit = next(filter(None, (getattr(each, "max_length", 0) for each in arguments[1:])), 0)
        if limit and (inner.many or limit > _MOST_BYTES):
            raise Unusable(f"has a max_length that is not one File's, or is over {_MOST_BYTES:,}.")
        return inner._replace(most_bytes=limit or inner.most_bytes)
    if origin in (Union, types.UnionType) and len(arguments) == 2 and type(None) in arguments:
        return inner._replace(required=False)
    if origin is list and not inner.many and inner.required is not has_default:
        return inner._replace(many=True)
    raise Unusable("has a File inside another type. Write File, list[File], or either with | None.")


def schema(slot: FileSlot, description: str = "") -> Json:
    """The one plain object that ChatGPT fills in."""
    members = {name: {"type": "string"} for name in _MEMBERS}
    one = {"type": "object", "properties": members, "required": [*_MEMBERS[:2]]}
    shape = {"type": "array", "items": one, "maxItems": MOST_FILES} if slot.many else one
    return shape | {"description": f"{description} {_ADVICE[slot.required]}".strip()}
