"""Gets the bytes that a client has named by a URL."""

import base64
import time
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from coldcall.core.codec import Json
from coldcall.core.protocol.errors import ToolError
from coldcall.core.services import Services
from coldcall.features.fetching.fetcher import FetchFailed, Oversized, fetch_into
from coldcall.features.uploads.inbox import in_words, media_type, plain_name

_INSTEAD = "Leave the argument out, and the user gets a link to send the file."
_SPARE_SECONDS = 3


def download(
    given: Json, to: Path, most_bytes: int, services: Services, deadline: float
) -> tuple[str, str]:
    """Its name and its media type."""
    url, stated, in_url = given["download_url"], given.get("mime_type") or "", ""
    with to.open("wb") as sink:
        try:
            if url.startswith("data:"):
                kind, data = _decoded(url)
                if sink.write(data) > most_bytes:
                    raise Oversized("")
                stated = stated or kind
            else:
                parts, hosts = urlsplit(url), services.settings.file_hosts
                if hosts is not None and parts.hostname not in [host.lower() for host in hosts]:
                    raise FetchFailed("this server takes no files from its host")
                seconds = max(deadline - time.monotonic() - _SPARE_SECONDS, 1)
                fetch_into(sink, url, services.environment.files_url, seconds, most_bytes)
                in_url = unquote(parts.path)
        except Oversized:
            raise ToolError(
                f"The file is too large. The limit is {in_words(most_bytes)}."
            ) from None
        except (FetchFailed, ValueError) as error:
            cause = error if isinstance(error, FetchFailed) else "its URL is malformed"
            raise ToolError(f"The file cannot be fetched: {cause}. {_INSTEAD}") from None
        if not sink.tell():
            raise ToolError("The file is empty.")
    name = plain_name(given.get("file_name") or in_url)
    return name, media_type(stated, name)


def _decoded(url: str) -> tuple[str, bytes]:
    heading, text = url.removeprefix("data:").split(",", 1)
    data = unquote_to_bytes(text)
    if heading.endswith(";base64"):
        digits = b"".join(data.split()).rstrip(b"=")
        data = base64.b64decode(digits + b"=" * (-len(digits) % 4), b"-_", validate=True)
    return heading.removesuffix(";base64"), data
