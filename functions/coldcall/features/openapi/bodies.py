"""From a model's arguments to a request's body."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from urllib3 import encode_multipart_formdata
from urllib3.fields import RequestField, guess_content_type

from coldcall.core import codec
from coldcall.core.api.files import File
from coldcall.core.codec import Json
from coldcall.core.protocol.errors import ToolError, excerpt
from coldcall.features.openapi import wire
from coldcall.features.openapi.target import Body, Route, Style

_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+(;[ -~]*)?", re.ASCII)
_DATA_URL = re.compile(r"\Adata:[^,]*;base64,")


def encode(route: Route, arguments: Json) -> tuple[bytes, str] | None:
    """The body and its media type, if there is one to send."""
    sent = route.body
    if sent is None:
        return None
    if is_json_patch(route, arguments):
        return codec.dumps(arguments["body"]), wire.JSON_PATCH
    if sent.spread:
        taken = {variable.argument for variable in route.variables.values()} | {"query"}
        taken |= {"headers"} if route.headers else set()
        value = {name: arguments[name] for name in arguments if name not in taken}
        if not value and not sent.required:
            return None
    elif "body" in arguments:
        value = arguments["body"]
    else:
        return None
    if sent.withheld:
        _refuse_kept_fields(value, sent)
    if sent.type.startswith("multipart/"):
        return _multipart(value, sent)
    return _whole(value, sent), sent.type


def is_json_patch(route: Route, arguments: Json) -> bool:
    return route.json_patch is not None and isinstance(arguments.get("body"), list)


def _refuse_kept_fields(values: Json, sent: Body) -> None:
    for name, value in values.items():
        wire.refuse_if_kept(name, sent.withheld)
        if sent.type.startswith(wire.FORM) or (name in sent.styles and name not in sent.files):
            for key, _ in wire.fields(name, value, sent.styles.get(name, Style())):
                wire.refuse_if_kept(key, sent.withheld)


def _whole(value: Any, sent: Body) -> bytes:
    if sent.type.startswith(wire.FORM):
        return wire.form(value, sent.styles).encode()
    if sent.encoding == "base64":
        return value.read() if isinstance(value, File) else _decoded("body", value)
    if sent.encoding == "text" or sent.type.startswith("text/"):
        return codec.as_text(value).encode()
    return codec.dumps(value)


def _multipart(values: Json, sent: Body) -> tuple[bytes, str]:
    # Files go last, since a service that streams them wants the other fields first.
    names = sorted(values, key=lambda name: name in sent.files)
    parts = [part for name in names for part in _parts(name, values[name], sent)]
    body, media_type = encode_multipart_formdata(parts)
    return body, media_type.replace("multipart/form-data", sent.type)


def _parts(name: str, value: Any, sent: Body) -> Iterator[RequestField]:
    stated = sent.part_types.get(name)
    if value is None:
        return
    if name in sent.styles and name not in sent.files:
        yield from (_part(key, text) for key, text in wire.fields(name, value, sent.styles[name]))
        return
    repeats = isinstance(value, list) and (name in sent.files or "json" not in (stated or ""))
    for item in value if repeats else [value]:
        if isinstance(item, File):
            yield _part(name, item.read(), stated or item.mime_type, item.name)
        elif name in sent.files:
            yield _file(name, item if isinstance(item, dict) else {"content": item}, stated)
        elif item is not None:
            usual = "application/json" if isinstance(item, dict | list) else None
            yield _part(name, codec.as_text(item), stated or usual)


def _file(name: str, file: Json, stated: str | None) -> RequestField:
    filename = codec.as_text(file.get("filename") or name)
    media_type = codec.as_text(file.get("content_type") or stated or guess_content_type(filename))
    if not _MEDIA_TYPE.fullmatch(media_type):
        raise ToolError(f"The content_type of {name} must be a media type, like image/png.")
    return _part(name, _decoded(name, codec.as_text(file.get("content"))), media_type, filename)


def _part(
    name: str, data: str | bytes, media_type: str | None = None, filename: str | None = None
) -> RequestField:
    # urllib3 escapes quotes and line breaks, but not a backslash, which would escape its quote.
    part = RequestField(name.replace("\\", "%5C"), data, filename and filename.replace("\\", "%5C"))
    part.make_multipart(content_type=media_type)
    return part


def _decoded(name: str, text: str) -> bytes:
    digits = "".join(_DATA_URL.sub("", text).strip().splitlines()).rstrip("=")  # Spaces mean prose.
    try:
        return base64.b64decode(digits + "=" * (-len(digits) % 4), b"-_", validate=True)
    except ValueError:
        raise ToolError(f"{excerpt(name)} must be bytes in base64. Nothing was sent.") from None
