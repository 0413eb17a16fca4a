"""From a client's request to its code, and the four flaws that servers like this one have had."""

import pytest

from browser import ORIGIN, Browser
from logins import CALLBACK, App, query_of, refusal
from servers import URL


def test_a_client_finds_its_way_from_the_challenge_to_a_result(server, provider, app):
    assert 'scope="read write"' in server.call("whoami").headers["www-authenticate"]
    resource = server.get("/.well-known/oauth-protected-resource/mcp").json
    metadata = server.get("/.well-known/oauth-authorization-server").json
    assert resource["authorization_servers"] == [metadata["issuer"]] == [ORIGIN]
    provider.people["ada"] = {"groups": ["staff"]}

    back = app.log_in(scope=f"openid {URL}/read").headers["location"]
    assert back.startswith(f"{CALLBACK}?") and query_of(back)["state"] == "my state"
    assert query_of(back)["iss"] == ORIGIN
    assert provider.asked["redirect_uri"] == f"{ORIGIN}/pages/callback"
    assert provider.asked["scope"] == "openid email offline_access"
    reply = app.redeem(query_of(back)["code"])
    app.tokens = reply.json
    assert (app.tokens["expires_in"], reply.headers["cache-control"]) == (900, "no-store")
    assert app.call("whoami").value == {
        "subject": "ada",
        "issuer": provider.url,
        "email": "ada@example.com",
        "groups": ["staff"],
        "scopes": ["read"],
    }


def test_the_consent_page_names_the_client_its_host_and_its_scopes_as_text(server, provider):
    callback = "https://claude.ai/api/mcp/auth_callback"
    app = App(server, provider, callback=callback, client_name="<b>Notes\u202e")
    page = Browser(server).open(app.authorize_url(scope="write"))
    assert "<b>Notes\\u202e" in page.text and not page.all("b")
    assert "goes to claude.ai" in page.text and "It asks for: write" in page.text
    assert page.all("button")[0]["value"] == "accept"
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_consent_is_asked_every_time(app):
    app.sign_in()
    assert "Allow" in app.browser.open(app.authorize_url()).text


def test_only_the_browser_that_consented_can_come_back(server, provider, app):
    """CVE-2026-27124"""
    (sender := Browser(server)).open(app.authorize_url())
    (victim := Browser(server)).open(app.authorize_url())
    back = provider.agree(sender.post().headers["location"], {"sub": "ada"})
    assert victim.request("GET", back).status == 400 and server.rows() == []
    assert sender.request("GET", back).status == 303
    assert sender.request("GET", back).status == 400 and len(server.rows()) == 1


def test_consent_counts_only_from_the_page_that_asked_for_it(server, provider, app):
    (one := Browser(server)).open(app.authorize_url())
    (other := Browser(server)).open(app.authorize_url())
    assert one.post(headers={"Sec-Fetch-Site": "cross-site"}).status == 403
    assert one.post(**other.page.values).status == 400
    proof = one.page.values
    one.open(App(server, provider).authorize_url())
    assert one.post(**proof).status == 400


@pytest.mark.parametrize("resource", ["https://other.example/mcp", ORIGIN, [URL, f"{URL}x"]])
def test_another_resource_is_refused_at_both_endpoints(server, app, resource):
    """CVE-2025-69196"""
    back = Browser(server).request("GET", app.authorize_url(resource=resource)).headers["location"]
    assert query_of(back)["error"] == "invalid_target" and query_of(back)["iss"] == ORIGIN
    code = app.code()
    assert refusal(app.redeem(code, resource=resource)) == (400, "invalid_target")
    app.tokens = app.redeem(code, resource="HTTPS://MCP.example.com/mcp/").json
    assert refusal(app.refresh(resource=resource)) == (400, "invalid_target")


def test_a_token_serves_no_other_endpoint_with_the_same_key(start, app):
    token = app.sign_in().tokens["access_token"]
    other = start(URL=f"{ORIGIN}/other")
    reply = other.post("{}", {"Authorization": f"Bearer {token}"}, path="/other")
    assert reply.status == 401 and "audience" in reply.body


@pytest.mark.parametrize(
    "changes",
    [
        {"redirect_uri": "https://claude.ai/api/mcp/auth_callback"},
        {"redirect_uri": f"{CALLBACK}/more"},
        {"redirect_uri": f"{CALLBACK}?x=1"},
        {"redirect_uri": f"{CALLBACK}#x"},
        {"redirect_uri": "http://127.0.0.1:1@evil.example/callback"},
        {"redirect_uri": 'http://127.0.0.1/"é'},
        {"redirect_uri": [CALLBACK, CALLBACK]},
        {"redirect_uri": "https://evil.example/", "response_type": "token"},
        {"client_id": "nobody"},
        {"client_id": None},
    ],
)
def test_nothing_is_sent_to_a_callback_that_is_not_registered(server, app, changes):
    """CVE-2025-4143"""
    reply = Browser(server).request("GET", app.authorize_url(**changes))
    assert reply.status == 400 and "location" not in reply.headers


@pytest.mark.parametrize("method", ["none", "client_secret_post"])
def test_pkce_cannot_be_skipped(server, provider, method):
    """CVE-2025-4144"""
    app = App(server, provider, token_endpoint_auth_method=method)
    for changes in (
        {"code_challenge": None, "code_challenge_method": None},
        {"code_challenge_method": "plain"},
        {"code_challenge_method": None},
    ):
        back = Browser(server).request("GET", app.authorize_url(**changes)).headers["location"]
        assert query_of(back)["error"] == "invalid_request"
    code = app.code()
    assert refusal(app.redeem(code, code_verifier=None)) == (400, "invalid_request")
    assert refusal(app.redeem(code, code_verifier="w" * 43)) == (400, "invalid_grant")
    assert app.redeem(code).status == 200


def test_a_loopback_callback_may_change_its_port_or_go_unnamed(app):
    moved = "http://127.0.0.1:8888/callback"
    code = app.code(redirect_uri=moved)
    assert refusal(app.redeem(code)) == (400, "invalid_grant")
    assert app.redeem(code, redirect_uri=moved).status == 200
    assert app.redeem(app.code(), redirect_uri=None).status == 200
    assert app.redeem(app.code(redirect_uri=None), redirect_uri=None).status == 200


def test_a_code_serves_once_for_a_minute_and_for_its_own_client(server, provider, app, advance):
    code, late = app.code(), app.code()
    assert refusal(App(server, provider).redeem(code)) == (400, "invalid_grant")
    assert refusal(app.send(grant_type="refresh_token", refresh_token=code))[1] == "invalid_grant"
    app.tokens, before = app.redeem(code).json, server.rows()
    assert refusal(app.redeem(code)) == (400, "invalid_grant") and server.rows() == before
    advance(61)
    assert refusal(app.redeem(late)) == (400, "invalid_grant")
    assert app.refresh().status == 200


def test_a_person_can_say_no_here_or_at_the_provider(server, provider, app):
    (browser := Browser(server)).open(app.authorize_url())
    denied = {"error": "access_denied", "state": "my state", "iss": ORIGIN}
    assert query_of(browser.post("decline").headers["location"]).items() >= denied.items()
    state = query_of(browser.post().headers["location"])["state"]
    reply = browser.request("GET", f"/pages/callback?error=access_denied&state={state}")
    assert query_of(reply.headers["location"]).items() >= denied.items() and not server.rows()


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("", "invalid_request"),
        ('{"grant_type": "refresh_token"}', "invalid_request"),
        ("grant_type=password", "unsupported_grant_type"),
        ("grant_type=%22", "invalid_request"),
        ("grant_type=refresh_token&code=%ff", "invalid_request"),
        ("grant_type=refresh_token&code=1&code=2", "invalid_request"),
        ("grant_type=refresh_token&client_id=x&refresh_token=y", "invalid_client"),
        ("grant_type=refresh_token&x=" + "x" * 70_000, "invalid_request"),
    ],
    ids=range(8),
)
def test_a_malformed_request_gets_oauths_own_error(server, body, error):
    assert refusal(server.post(body, path="/oauth/token")) == (400, error)
    assert server.rows() == []


def test_a_page_of_any_origin_can_ask_for_tokens(server):
    reply = server.send("OPTIONS", "/oauth/token", {"Origin": "https://app.example"}, "")
    assert (reply.status, reply.headers["access-control-allow-origin"]) == (204, "*")
    assert server.get("/oauth/token").status == 405 and server.get("/oauth/x").status == 404
