"""Reads an issuer's documents. It needs no PyJWT, so it can work while that is being imported."""

import http.client
import ssl
from functools import cached_property
from typing import Self
from urllib.parse import urlsplit

from coldcall.core import codec
from coldcall.core.clock.refreshing import Unreachable
from coldcall.core.clock.timeouts import within
from coldcall.core.codec import Json
from coldcall.core.protocol.urls import is_secure, origin_of

REQUEST_SECONDS = 3

_MAX_DOCUMENT_BYTES = 512 * 1024


class IssuerError(Unreachable):
    pass


def discovery_urls(issuer: str) -> list[str]:
    """RFC 8414 and OpenID Connect, in the order that MCP's clients try them."""
    origin, path = origin_of(issuer), urlsplit(issuer).path.rstrip("/")
    urls = [
        f"{origin}/.well-known/oauth-authorization-server{path}",
        f"{origin}/.well-known/openid-configuration{path}",
        f"{origin}{path}/.well-known/openid-configuration",
    ]
    return list(dict.fromkeys(urls))


class Fetcher:
    """A `with` block's requests to one host share a connection. Every block shares the trusted
    certificates, which take longer to read than a request does.
    """

    def __init__(self) -> None:
        self._open: dict[str, http.client.HTTPConnection] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def discover(self, issuer: str) -> Json:
        failures = []
        # Last first: every provider in the docs serves that one, and each miss costs a round trip.
        for url in reversed(discovery_urls(issuer)):
            try:
                document = self.fetch(url)
            except IssuerError as error:
                failures.append(str(error))
                continue
            if document.get("issuer") == issuer:
                return document
            failures.insert(
                0, f"{url} names the issuer {document.get('issuer')!r:.100}, not {issuer!r}"
            )
        raise IssuerError(failures[0])

    def key_set(self, issuer: str, jwks_url: str) -> tuple[str, Json]:
        """Its URL, and the document."""
        with self:
            url = jwks_url or str(self.discover(issuer).get("jwks_uri"))
            return url, self.fetch(url)

    def fetch(self, url: str) -> Json:
        """A JSON object. Redirects are not followed."""
        if not is_secure(url):
            raise IssuerError(f"{url:.200} is not an https URL")
        try:
            document = codec.loads(within(REQUEST_SECONDS, lambda: self._get(url)))
        except (OSError, http.client.HTTPException) as error:
            raise IssuerError(f"{url} cannot be reached: {type(error).__name__}") from None
        except ValueError:
            document = None
        if not isinstance(document, dict):
            raise IssuerError(f"{url} did not answer with a JSON object")
        return document

    def _get(self, url: str) -> bytes:
        if kept := self._open.pop(origin_of(url), None):
            try:
                return self._ask(kept, url)
            except (ConnectionError, ssl.SSLEOFError):  # It was closed without a word.
                pass
        host = urlsplit(url).netloc
        if urlsplit(url).scheme == "https":
            secure = http.client.HTTPSConnection(host, timeout=REQUEST_SECONDS, context=self._tls)
            return self._ask(secure, url)
        return self._ask(http.client.HTTPConnection(host, timeout=REQUEST_SECONDS), url)

    def _ask(self, connection: http.client.HTTPConnection, url: str) -> bytes:
        try:
            target = urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl() or "/"
            connection.request("GET", target, headers={"User-Agent": "coldcall"})
            response = connection.getresponse()
            if response.status != 200:
                raise IssuerError(f"{url} answered {response.status}")
            body = response.read(_MAX_DOCUMENT_BYTES)
        except BaseException:
            connection.close()
            raise
        if response.isclosed():
            self._open[origin_of(url)] = connection
        else:
            connection.close()
        return body

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()
