"""The options of `openapi()`."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from coldcall.core.api.options import AccessOptions, PolicyOptions
from coldcall.features.upstream.options import ServiceOptions


class RouteOptions(TypedDict, total=False):
    check_output: bool
    open_headers: bool | Sequence[str]
    reply_headers: bool | Sequence[str]
    allow_slashes: bool


class OperationOptions(RouteOptions, PolicyOptions, total=False):
    description: str
    name: str
    title: str
    query: Mapping[str, Any]
    inputs: Sequence[str]
    outputs: Sequence[str]
    confirm: str


class ApiOptions(RouteOptions, AccessOptions, ServiceOptions, total=False):
    rate_limit: str
    pinned: bool
    base_url: str
    base_url_env: str
    publish: Mapping[str, str | OperationOptions | Sequence[OperationOptions]]
    prefix: str
