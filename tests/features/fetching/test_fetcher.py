"""Refusals are tested on the judge of addresses, or on servers of these tests' own."""

import pytest

from coldcall.features.fetching import fetcher
from coldcall.features.fetching.addresses import is_admitted
from coldcall.features.fetching.fetcher import FetchFailed, fetch
from servers import URL, Loopback, certify

LOCAL = "http://127.0.0.1:8000/mcp"


@pytest.fixture
def site(tmp_path, monkeypatch):
    server = Loopback(lambda request: (200, b"hello"))
    monkeypatch.setenv("SSL_CERT_FILE", str(certify(server, tmp_path)))
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.1:1")
    fetcher._tls.cache_clear()
    with server:
        yield server
    fetcher._tls.cache_clear()


@pytest.mark.parametrize(
    "address",
    """10.1.2.3 172.16.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
    :: fe80::1 fd00::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:a00:1:: 2001::1 fec0::1""".split(),  # noqa: SIM905
)
def test_an_address_that_is_not_public_is_refused(address):
    assert not is_admitted(address, loopback=True)


def test_loopback_is_only_for_an_endpoint_on_loopback(site):
    assert is_admitted("8.8.8.8", False) and is_admitted("2606:4700::1111", False)
    assert not any(is_admitted(each, False) for each in ("127.0.0.2", "::1", "::ffff:127.0.0.1"))
    with pytest.raises(FetchFailed, match="not public"):
        fetch(site.url, URL, 5, 100)
    assert site.requests == []
    assert fetch(f"{site.url}/a?b", LOCAL, 5, 100) == b"hello"
    assert site.requests[0].path == "/a?b" and site.url.endswith(site.requests[0].headers["Host"])


def test_it_takes_only_https_with_a_certificate_for_that_name(site):
    for url, cause in [
        (site.url.replace("https", "http"), "plain https"),
        (site.url.replace("//", "//user:secret@"), "plain https"),
        (site.url.replace("localhost", "127.0.0.1"), "certificate"),
    ]:
        with pytest.raises(FetchFailed, match=cause):
            fetch(url, LOCAL, 5, 100)
    assert site.requests == []


def test_it_follows_no_redirect_and_counts_bytes_and_time(site):
    with pytest.raises(FetchFailed, match="more than 4 bytes"):
        fetch(site.url, LOCAL, 5, 4)
    site.respond = lambda request: (302, b"secret", {"Location": "/next"})
    with pytest.raises(FetchFailed, match=r"^it answered 302$"):
        fetch(site.url, LOCAL, 5, 100)
    site.fault = "dripping"
    with pytest.raises(FetchFailed, match="in time"):
        fetch(site.url, LOCAL, 0.3, 1000)
