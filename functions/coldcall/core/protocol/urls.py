from urllib.parse import urlsplit


def is_secure(url: str) -> bool:
    """HTTPS, or plain HTTP that never leaves this machine."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return bool(parts.hostname) and (
        parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
    )


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "127.0.0.1", "::1") or host.endswith(".localhost")  # RFC 6761


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def metadata_urls(resource: str) -> list[str]:
    """Where clients look for a resource's metadata (RFC 9728), in the order that they do."""
    root = f"{origin_of(resource)}/.well-known/oauth-protected-resource"
    return [root + urlsplit(resource).path.rstrip("/"), root]
