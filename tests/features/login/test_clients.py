"""Clients that register, that name a document, and that have a secret."""

import base64
import re
import time

import jwt
import pytest

from browser import ORIGIN, Browser
from coldcall.core import codec
from coldcall.features.fetching.fetcher import FetchFailed
from coldcall.features.login import hosts, registry
from logins import CALLBACK, App, fresh_id, refusal
from servers import URL, private_key, public_jwk
from support import outcome_of, problems

CHATGPT = "https://chatgpt.com/oauth/client.json"
BACK = "https://chatgpt.com/connector_platform_oauth_redirect"
KEYS = "https://chatgpt.com/oauth/jwks.json"


@pytest.fixture
def documents(monkeypatch):
    """tests/features/fetching has the fetcher itself."""
    served = {KEYS: {"keys": [public_jwk("chat")]}}
    served[CHATGPT] = {"client_id": CHATGPT, "client_name": "ChatGPT", "redirect_uris": [BACK]}

    def fetch(url, *limits):
        if isinstance(served[url], Exception):
            raise served[url]
        return codec.dumps(served[url])

    monkeypatch.setattr(registry, "fetch", fetch)
    registry._fetched.cache_clear()
    return served


def assertion(key="chat", **changes):
    claims = {"iss": CHATGPT, "sub": CHATGPT, "aud": f"{ORIGIN}/oauth/token", "jti": fresh_id()}
    claims = claims | {"exp": int(time.time()) + 60} | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    return {
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": jwt.encode(claims, private_key(key), "RS256"),
    }


@pytest.mark.parametrize(
    ("url", "listed"),
    [
        ("http://localhost:1234/any", True),
        ("http://[::1]:1234/any", True),
        ("https://chatgpt.com/connector/oauth/abc", True),
        ("cursor://anysphere.cursor-mcp/oauth/callback", True),
        ("https://github.com/copilot/cli/client-metadata.json", True),
        ("https://github.com/anyone/repo/raw/main/client.json", False),
        ("https://chatgpt.com/connector/oauth/../../share/x", False),
        ("https://chatgpt.com/connector/oauth/%2e%2E/x", False),
        ("https://claude.ai/public/artifacts/x", False),
        ("http://claude.ai/api/mcp/auth_callback", False),
        ("https://claude.ai.evil.example/api/mcp/auth_callback", False),
        ("https://evil.example\\@claude.ai/api/mcp/auth_callback", False),
        ("https://localhost.evil.example/", False),
        ("evil://localhost/", False),
    ],
)
def test_the_usual_hosts(url, listed):
    assert hosts.is_listed(url, hosts.WELL_KNOWN) is listed


@pytest.mark.parametrize(
    ("setting", "callback", "status"),
    [
        ("", "https://app.example/cb", 400),
        ('["app.example"]', "https://app.example/cb", 201),
        ('["app.example"]', "https://sub.app.example/cb", 400),
        ('["app.example"]', CALLBACK, 400),
        ('["*"]', "com.example.app:/cb", 201),
        ('["*"]', "javascript://x/%0aalert(1)", 400),
        ('["*"]', "http://app.example/cb", 400),
    ],
)
def test_client_hosts_says_who_may_register(start, setting, callback, status):
    server = start(setting and f"client_hosts = {setting}")
    reply = server.post({"redirect_uris": [callback]}, path="/oauth/register")
    assert reply.status == status and server.rows() == []
    assert status == 201 or reply.json["error"] == "invalid_redirect_uri"


def test_a_host_that_is_taken_off_the_list_gets_no_more_codes(start, provider):
    callback = "https://app.example/cb"
    app = App(start(EXTRA_CALLBACKS=callback), provider, callback=callback).sign_in()
    assert Browser(start()).open(app.authorize_url()).status == 400


@pytest.mark.parametrize("entry", ["https://app.example", "*.example", "app.example:8443"])
def test_the_build_refuses_a_host_that_would_match_nothing(project, entry):
    [problem] = problems(project("desk", f'client_hosts = ["{entry}"]'))
    assert "whole host" in problem


@pytest.mark.parametrize(
    "body",
    [
        "[]",
        "{",
        {"redirect_uris": [CALLBACK], "grant_types": ["client_credentials"]},
        {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": ["none"]},
        {"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "private_key_jwt"},
        {"redirect_uris": [CALLBACK + "x" * 1000] * 9},
    ],
)
def test_unusable_metadata_is_refused(server, body):
    assert refusal(server.post(body, path="/oauth/register")) == (400, "invalid_client_metadata")


def test_a_client_that_registers_with_a_secret_must_show_it(server, provider):
    app = App(server, provider, token_endpoint_auth_method=None)
    code, secret = app.code(), app.credentials.pop("client_secret")
    for wrong in None, "x":
        assert refusal(app.redeem(code, client_secret=wrong)) == (401, "invalid_client")
    basic = base64.b64encode(f"{app.credentials['client_id']}:{secret}".encode()).decode()
    assert app.redeem(code, headers={"Authorization": f"Basic {basic}"}).status == 200
    reply = app.send(grant_type="client_credentials", client_secret=secret)
    assert refusal(reply) == (400, "unauthorized_client")


def test_a_client_can_name_its_document(server, provider, documents, advance):
    app = App(server, provider, CHATGPT, BACK).sign_in()
    assert "described by chatgpt.com" in app.browser.page.text
    documents[CHATGPT] = FetchFailed("it answered 502", may_pass=True)
    advance(301)
    assert Browser(server).open(app.authorize_url()).status == 503
    assert app.refresh().status == 200


def test_claude_signs_in_even_if_its_host_refuses_the_function(server, provider, documents):
    id = "https://claude.ai/oauth/claude-code-client-metadata"
    documents[id] = FetchFailed("it answered 403", may_pass=True)
    assert App(server, provider, id).sign_in().call("whoami").status == 200


@pytest.mark.parametrize(
    "changes",
    [
        {"client_id": f"{CHATGPT}x"},
        {"client_secret": "x"},
        {"token_endpoint_auth_method": "client_secret_post"},
        {"redirect_uris": ["https://evil.example/"]},
    ],
)
def test_a_faulty_document_is_refused(server, provider, documents, changes):
    documents[CHATGPT] |= changes
    url = App(server, provider, CHATGPT, documents[CHATGPT]["redirect_uris"][0]).authorize_url()
    assert Browser(server).open(url).status == 400


def test_a_document_on_a_host_that_is_not_listed_is_not_fetched(server, provider, documents):
    page = Browser(server).open(App(server, provider, "https://x.example/c.json").authorize_url())
    assert page.status == 400 and "client_hosts" in page.text


def test_private_key_jwt(server, provider, documents):
    documents[CHATGPT] |= {"token_endpoint_auth_method": "private_key_jwt", "jwks_uri": KEYS}
    app = App(server, provider, CHATGPT, BACK)
    assert refusal(app.redeem("x", **assertion()))[1] == "invalid_grant" and server.rows() == []
    code = app.code()
    for wrong in (
        {},
        assertion("other"),
        assertion(aud="https://other.example/token"),
        assertion(iss="other"),
        assertion(jti=None),
        assertion(exp=1),
        assertion(exp=2**32),
    ):
        assert refusal(app.redeem(code, **wrong))[1] == "invalid_client"
    app.tokens = app.redeem(code, client_id=None, **(used := assertion())).json
    assert refusal(app.refresh(**used))[1] == "invalid_client"
    assert app.refresh(**assertion(aud=ORIGIN)).status == 200


def test_a_client_with_a_choice_must_go_on_as_it_began(server, provider, documents):
    documents[CHATGPT] |= {
        "token_endpoint_auth_method": "private_key_jwt",
        "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"],
        "jwks_uri": KEYS,
    }
    app = App(server, provider, CHATGPT, BACK).sign_in()
    app.tokens = app.redeem(app.code(), **assertion()).json
    assert refusal(app.refresh())[1] == "invalid_client"


def test_the_owners_clients(server, provider, tmp_path):
    def clients(*words):
        return outcome_of(tmp_path, "clients", *words, "--local")

    callback = "https://host.example/back"
    said = clients("add", "nightly", "--group", "staff", "--callback", callback)[1]
    id, secret = re.findall(r"Client \w+: (\S+)", said)
    assert secret not in repr(server.rows()) and clients("add", "nightly")[0] == 2
    assert clients("list")[1].split()[4:] == ["nightly", id, "staff", callback]

    app = App(server, provider, id, callback)
    assert refusal(app.send(grant_type="client_credentials"))[1] == "invalid_client"
    app.credentials["client_secret"] = secret
    app.tokens = app.send(grant_type="client_credentials").json
    assert refusal(app.send(grant_type="client_credentials", scope="raed"))[1] == "invalid_scope"
    assert app.call("write").text == "written" and "refresh_token" not in app.tokens
    assert app.sign_in().call("whoami").value["groups"] == []
    assert clients("remove", "nightly")[0] == 0
    assert refusal(app.refresh())[1] == "invalid_client"


def test_with_the_pool_its_clients_go_on_working(start, provider):
    env = {"MACHINE_CLIENTS": "machine", "MACHINE_GROUPS": "staff", "ALLOWED_EMAILS": ""}
    server = start(AUTH="cognito", **env)
    assert App(server, provider, "endpoint").sign_in().call("whoami").status == 200
    assert b"s3cret" not in b"".join(request.body for request in provider.requests)
    typed = App(server, provider, "endpoint", "https://evil.example/")
    assert Browser(server).open(typed.authorize_url()).status == 400

    app, asked = App(server, provider, "machine"), {"grant_type": "client_credentials"}
    assert refusal(app.send(**asked, client_secret="wrong"))[1] == "invalid_client"
    app.tokens = app.send(
        **asked, client_secret="machine-secret", scope=f"{URL}/use write read"
    ).json
    seen = app.call("whoami").value
    assert (seen["subject"], seen["groups"], seen["scopes"]) == ("machine", ["staff"], ["read"])
