"""Where a service is, and how to sign in to it."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Upstream(NamedTuple):
    base_url: str | None = None
    base_url_env: str | None = None
    headers: Mapping[str, str] = {}
    subject_header: str | None = None
    bearer_secret: str | None = None
    api_key: Mapping[str, str] | None = None
    oauth: Mapping[str, str] | None = None
    sigv4: str | None = None
    connection: Any = None
    allow_http: bool = False
    timeout_seconds: float = 900
    max_reply_bytes: int = 2_000_000

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Upstream":
        return cls(**{name: options[name] for name in cls._fields if options.get(name)})
