"""`[tool.coldcall]` in pyproject.toml. docs/settings.md explains each setting."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple


class Settings(NamedTuple):
    name: str = "coldcall"
    version: str = "0"
    title: str | None = None
    description: str | None = None
    website_url: str | None = None
    icons: Sequence[str | dict[str, Any]] = ()
    well_known: Mapping[str, str] = {}
    instructions: str | None = None
    origins: Sequence[str] = ()
    allow_anonymous: bool = False
    login_scopes: Sequence[str] | None = None
    client_hosts: Sequence[str] | None = None
    file_hosts: Sequence[str] | None = None
    scope_claims: Sequence[str] = ("scope", "scp")
    group_claims: Sequence[str] = ("groups", "cognito:groups", "roles")
    identity_claims: Sequence[str] = ()
    invalid_arguments: Literal["result", "error"] = "result"
    ignore_arguments: Sequence[str] = ()
    filter_results: bool = True
    search: Literal["words", "meaning"] | None = None
    page_size: int = 500
    discover_cache_seconds: int = 1800
    list_cache_seconds: int = 1800
    timeout_seconds: float = 27
    max_request_bytes: int = 4 * 1024 * 1024
    max_result_bytes: int = 6_000_000
    max_notifications: int = 100
    ask_by_link: bool | Literal["anyone"] = True
    state_seconds: int = 900
    rate_limit: str | None = None
    task_seconds: int = 86_400
    task_wait_seconds: float = 3
