"""Who can see and answer a page, and what keeps it to itself."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from browser import ORIGIN, Browser, Page, link_in
from servers import URL
from support import records

SECRET = {"id": "secret-7"}


@pytest.fixture
def server(with_page):
    return with_page("shop", 'identity_claims = ["org"]', BASE_SCOPE="use")


@pytest.fixture
def link(server):
    return link_in(server.call("delete", SECRET))


@pytest.fixture
def ada(server, link):
    browser = Browser(server, server.issuer, email="ada@example.com")
    browser.open(link)
    return browser


def test_it_signs_in_as_a_client_of_the_endpoint_and_names_server_tool_and_account(server, ada):
    assert {
        "client_id": "page",
        "redirect_uri": f"{ORIGIN}/pages/callback",
        "resource": URL,
        "scope": "use",
        "code_challenge_method": "S256",
    }.items() <= server.issuer.asked.items()
    assert all(word in ada.page.text for word in ("demo", "delete", "ada@example.com"))


@pytest.mark.parametrize("other", [{"user": "eve"}, {"org": "b"}])
def test_another_user_neither_sees_nor_answers(server, link, ada, other):
    eve = Browser(server, server.issuer, **other)
    page = eve.open(link)
    assert (page.status, "secret" in page.html, "delete" in page.html) == (403, False, False)
    eve.page = ada.page
    assert eve.post().status == 403
    assert link_in(server.call("delete", SECRET)) == link

    eve.claims = {"sub": "ada"}
    assert "secret-7" in eve.open(page.all("a")[0]["href"]).text
    assert server.issuer.asked["prompt"] == "login"


@pytest.mark.parametrize("claims", [{"aud": "https://other.example"}, {"token_use": "id"}])
def test_the_pages_token_passes_the_same_gate(server, link, claims):
    page = Browser(server, server.issuer, **claims).open(link)
    assert (page.status, "refused" in page.text, "secret" in page.html) == (403, True, False)


def test_a_sign_in_is_finished_only_by_the_browser_that_began_it(server, link):
    first, second = Browser(server), Browser(server)
    callback = server.issuer.agree(first.request("GET", link).headers["location"], {"sub": "ada"})
    second.request("GET", link)
    assert second.open(callback).status == Browser(server).open(callback).status == 400
    before = first.cookie
    assert first.open(f"{callback}&iss=https://other.example").status == 403
    first.cookie = before
    assert "secret-7" in first.open(callback).text


def test_a_session_ends(server, ada, advance):
    advance(901)
    reply = ada.request("GET", link_in(server.call("delete", SECRET)))
    assert reply.headers["location"].startswith(server.issuer.url)


@pytest.mark.parametrize(
    ("headers", "typed"),
    [
        ({"Origin": "https://evil.example"}, {}),
        ({"Origin": "null", "Sec-Fetch-Site": "cross-site"}, {}),
        ({"Sec-Fetch-Site": "same-site"}, {}),
        ({"Origin": ORIGIN}, {"coldcall.proof": ""}),
    ],
)
def test_a_post_from_another_site_is_refused(server, link, ada, headers, typed):
    assert ada.post(headers=headers, **typed).status == 403
    assert link_in(server.call("delete", SECRET)) == link


def test_it_cannot_be_framed_or_cached_and_its_cookie_is_for_it_alone(server, link, ada):
    away = Browser(server).request("GET", link)
    for headers in ada.page.headers, away.headers, ada.open(f"{ORIGIN}/pages/none").headers:
        assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
        assert "default-src 'none'" in headers["content-security-policy"]
        assert "frame-ancestors 'none'" in headers["content-security-policy"]
    cookie = away.headers["set-cookie"]
    assert all(word in cookie for word in ("__Host-", "HttpOnly", "Secure", "SameSite=Lax"))
    assert link.rpartition("/")[2] not in str(parse_qsl(urlsplit(away.headers["location"]).query))


def test_a_callers_text_stays_text(server, ada):
    page = ada.open(link_in(server.call("delete", {"id": "<script>{{1+1}}</script>\u202e"})))
    assert (page.all("script"), r"<script>{{1+1}}</script>\u202e" in page.text) == ([], True)
    assert ada.open(link_in(server.call("visit", {"url": "javascript:alert(1)"}))).all("a") == []


def test_pages_are_audited_without_their_links(server, capsys):
    link = link_in(server.call("delete", SECRET))
    ada = Browser(server, server.issuer)
    ada.open(link)
    ada.submit()
    output = capsys.readouterr().out
    audits = [record for record in records(output) if record["method"] == "page"]
    assert [a["outcome"] for a in audits] == ["sign_in", "signed_in", "shown", "answered"]
    assert (audits[-1]["caller"], audits[-1]["name"], "_aws" in audits[-1]) == (
        "ada",
        "delete",
        False,
    )
    assert link.rpartition("/")[2] not in output


@pytest.mark.parametrize("fault", ["error", "down", "nonsense"])
def test_an_issuer_that_fails_gets_a_plain_page(server, link, fault):
    ada = Browser(server, server.issuer)
    away = ada.request("GET", link)
    server.issuer.fault = fault
    assert (ada.follow(away).status, "Try again" in ada.page.text) == (503, True)


def test_a_rest_apis_event_reaches_it_too(server, link):
    browser = Browser(server)
    callback = server.issuer.agree(browser.request("GET", link).headers["location"], {"sub": "ada"})
    event = {
        "httpMethod": "GET",
        "path": "/pages/callback",
        "queryStringParameters": dict(parse_qsl(urlsplit(callback).query)),
        "headers": {"Cookie": f"a=b; {browser.cookie}"},
    }
    assert Page(server.invoke(event)).headers["location"] == link
