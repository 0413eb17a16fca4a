"""Fetches from a stranger's address, which must not lead into the function's own network."""

import io
import socket
import ssl
from functools import cache, partial
from typing import BinaryIO
from urllib.parse import urlsplit

import urllib3

from coldcall.core.clock.timeouts import within
from coldcall.core.protocol.urls import is_loopback
from coldcall.features.fetching.addresses import is_admitted

_CHUNK_BYTES = 256 * 1024


class FetchFailed(Exception):
    """Its text is a category. It never holds the reply, which may be nobody's business."""

    def __init__(self, category: str, may_pass: bool = False) -> None:
        super().__init__(category)
        self.may_pass = may_pass


class Oversized(FetchFailed):
    pass


def fetch(url: str, own_url: str, seconds: float, most_bytes: int) -> bytes:
    fetch_into(body := io.BytesIO(), url, own_url, seconds, most_bytes)
    return body.getvalue()


def fetch_into(sink: BinaryIO, url: str, own_url: str, seconds: float, most_bytes: int) -> None:
    """No redirect, proxy or credential. Loopback only for an endpoint that is there itself."""
    try:
        within(seconds, partial(_get, sink, url, is_loopback(own_url), seconds, most_bytes))
    except (TimeoutError, urllib3.exceptions.ReadTimeoutError):
        raise FetchFailed("it did not answer in time", may_pass=True) from None
    except urllib3.exceptions.SSLError:
        raise FetchFailed("its certificate is not trusted") from None
    except (OSError, ValueError, urllib3.exceptions.HTTPError):
        raise FetchFailed("it cannot be reached", may_pass=True) from None


def _get(sink: BinaryIO, url: str, loopback: bool, seconds: float, most_bytes: int) -> None:
    parts = urlsplit(url)
    if parts.scheme != "https" or not parts.hostname or "@" in parts.netloc:
        raise FetchFailed("it is not a plain https URL")
    port = parts.port or 443
    found = socket.getaddrinfo(parts.hostname, port, type=socket.SOCK_STREAM)
    addresses = [str(each[4][0]) for each in found]
    if not all(is_admitted(address, loopback) for address in addresses):
        raise FetchFailed("its address is not public")
    # To the address that was checked, since the name may give another a moment later. Lambda has
    # no IPv6 unless a VPC gives it.
    address = min(addresses, key=lambda each: ":" in each)
    with urllib3.HTTPSConnectionPool(
        address, port, timeout=seconds, server_hostname=parts.hostname, ssl_context=_tls()
    ) as pool:
        reply = pool.urlopen(
            "GET",
            parts._replace(scheme="", netloc="", fragment="").geturl() or "/",
            headers={"Host": parts.netloc, "User-Agent": "coldcall"},
            retries=False,
            redirect=False,
            preload_content=False,
        )
        with reply:
            if reply.status != 200:
                raise FetchFailed(
                    f"it answered {reply.status}", reply.status in (403, 429) or reply.status >= 500
                )
            for chunk in reply.stream(_CHUNK_BYTES, decode_content=False):
                if sink.tell() + len(chunk) > most_bytes:
                    raise Oversized(f"it has more than {most_bytes:,} bytes")
                sink.write(chunk)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
