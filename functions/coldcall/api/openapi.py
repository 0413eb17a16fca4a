"""`openapi(...)`, as a tool's author writes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, Unpack

from coldcall.api.declarations import declare

if TYPE_CHECKING:
    from os import PathLike

    from coldcall.api.connection import Connection
    from coldcall.api.declarations import AccessOptions

    class SharedOptions(AccessOptions, total=False):
        rate_limit: str
        pinned: bool
        check_output: bool
        open_headers: bool | Sequence[str]
        reply_headers: bool | Sequence[str]
        allow_slashes: bool

    class OperationOptions(SharedOptions, total=False):
        description: str
        name: str
        title: str
        query: Mapping[str, Any]
        inputs: Sequence[str]
        outputs: Sequence[str]
        confirm: str
        confirm_fallback: bool

    class ApiKey(TypedDict):
        header: NotRequired[str]
        query: NotRequired[str]
        secret: str

    class ServiceOptions(TypedDict, total=False):
        headers: Mapping[str, str]
        subject_header: str
        bearer_secret: str
        api_key: ApiKey
        oauth: Mapping[str, str]
        sigv4: str
        connection: Connection
        allow_http: bool
        timeout_seconds: float
        max_reply_bytes: int

    class ApiOptions(SharedOptions, ServiceOptions, total=False):
        base_url: str
        base_url_env: str
        publish: Mapping[str, str | OperationOptions | Sequence[OperationOptions]]
        prefix: str


def openapi(document: str | PathLike[str], /, **options: Unpack[ApiOptions]) -> object:
    """Publish operations of an OpenAPI document, whose path is relative to this module."""
    declare("openapi", str(document), options, "route")
    return options
