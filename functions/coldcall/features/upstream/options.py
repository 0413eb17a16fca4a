"""The options by which `openapi()` and `mount(url=)` reach a service and sign in to it."""

from collections.abc import Mapping
from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from coldcall.features.connections.api import Connection

_HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]+\Z")]


class ApiKey(TypedDict):
    header: NotRequired[_HeaderName]
    query: NotRequired[Annotated[str, Meta(min_length=1)]]
    secret: str


class ClientCredentials(TypedDict):
    token_url: str
    client_id: str
    secret: str
    scope: NotRequired[str]
    audience: NotRequired[str]
    resource: NotRequired[str]


class ServiceOptions(TypedDict, total=False):
    headers: Mapping[_HeaderName, Annotated[str, Meta(pattern=r"^[ -~]*\Z")]]
    subject_header: _HeaderName
    bearer_secret: str
    api_key: ApiKey
    oauth: ClientCredentials | Mapping[str, str]
    sigv4: str
    connection: Connection
    allow_http: bool
    timeout_seconds: Annotated[float, Meta(gt=0)]
    max_reply_bytes: Annotated[int, Meta(gt=0)]
