"""Where a client's metadata and callbacks may be: the setting `client_hosts`."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from coldcall.core.protocol.urls import is_loopback, is_secure

WELL_KNOWN = (
    *("localhost", "127.0.0.1", "[::1]"),
    *("claude.ai/oauth/", "claude.ai/api/mcp/auth_callback", "claude.com/api/mcp/auth_callback"),
    *("chatgpt.com/oauth/", "chatgpt.com/connector/oauth/"),
    *("chatgpt.com/connector_platform_oauth_redirect", "platform.openai.com/apps-manage/oauth"),
    *("vscode.dev/oauth/", "vscode.dev/redirect"),
    *("insiders.vscode.dev/oauth/", "insiders.vscode.dev/redirect"),
    *("cursor.com/oauth/", "www.cursor.com/agents/mcp/oauth/callback"),
    "cursor://anysphere.cursor-mcp",
    "zed.dev/oauth/",
    "github.com/copilot/cli/client-metadata.json",
    "global.consent.azure-apim.net/redirect/",  # Copilot Studio
)
"""A path limits a host that carries other people's content. One that ends in / is a prefix."""

_NO_APPLICATION = {"javascript", "vbscript", "data", "blob", "file", "about", "ftp", "ws", "wss"}
_PLAIN = re.compile(r"[a-z][a-z\d+.-]*:/[\w.~:/?\[\]@!$&'()*+,;=%-]{1,2000}", re.ASCII)
_CLIMBING = re.compile(r"/(\.|%2e){1,2}(/|$)|%2f|%5c", re.IGNORECASE)


def is_usable(url: object) -> bool:
    """Whether a browser would read it as this code does, and take it to no script."""
    if not (isinstance(url, str) and _PLAIN.fullmatch(url)):
        return False
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return False
    if "@" in parts.netloc or "%" in parts.netloc or _CLIMBING.search(parts.path):
        return False
    return (
        is_secure(url) if parts.scheme in ("http", "https") else parts.scheme not in _NO_APPLICATION
    )


def is_listed(url: str, entries: Sequence[str]) -> bool:
    return is_usable(url) and any(entry == "*" or _covers(entry, url) for entry in entries)


def _covers(entry: str, url: str) -> bool:
    listed, given = urlsplit(entry if "://" in entry else f"https://{entry}"), urlsplit(url)
    scheme = "https" if given.scheme == "http" else given.scheme
    if (listed.scheme, listed.hostname) != (scheme, given.hostname):
        return False
    if listed.path.endswith("/"):
        return (given.path or "/").startswith(listed.path)
    return listed.path in ("", given.path)


def is_same_callback(registered: str, given: str) -> bool:
    """Exactly, but that a program on the person's machine picks its port (RFC 8252, 7.3)."""
    if registered.startswith("http:") and is_usable(given):
        return _without_port(registered) == _without_port(given)
    return registered == given


def is_on_device(callback: str) -> bool:
    """Any program on the person's device can listen there, under any client's name."""
    return not callback.startswith("https:") or is_loopback(callback)


def place_of(callback: str) -> str:
    """What a person is shown of it."""
    parts = urlsplit(callback)
    return parts.netloc if parts.scheme in ("http", "https") else f"{parts.scheme}:"


def _without_port(url: str) -> object:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.path or "/", parts.query
