"""Who gets in, by what each provider says of them."""

import json

import jwt
import pytest

from browser import Provider
from coldcall.features.login import gate, openid
from coldcall.features.login.github import GitHub
from logins import App, refusal


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"ALLOWED_EMAILS": ""}, "who may enter"),
        ({"ALLOWED_EMAILS": "example.com"}, "@example.com"),
        ({"ALLOWED_EMAILS": "*@example.com"}, "@example.com"),
        ({"LOGIN_ISSUER": "http://idp.example"}, "LoginIssuer"),
        ({"LOGIN_ISSUER": "https://login.microsoftonline.com/common/v2.0"}, "own Entra tenant"),
        ({"LOGIN_CLIENT_ID": ""}, "LoginClientId"),
    ],
)
def test_it_serves_nobody_until_its_settings_are_whole(start, env, cause):
    reply = start("allow_anonymous = true", **env).call("opening_hours")
    assert reply.status == 503 and cause in reply.body


@pytest.mark.parametrize(
    ("env", "claims", "admitted"),
    [
        ({}, {"email": "Ada@EXAMPLE.com"}, True),
        ({}, {"email_verified": False}, False),
        ({}, {"email_verified": "false"}, False),
        ({}, {"email": "ada@sub.example.com"}, False),
        ({}, {"email": "ada@example.com@evil.example"}, False),
        ({"ALLOWED_EMAILS": "kim@example.com"}, {"email": "\u212aim@example.com"}, False),
        ({"ALLOWED_EMAILS": "bo@example.com, ADA@example.com"}, {}, True),
        ({"ALLOWED_EMAILS": "*"}, {"email": None}, True),
        ({"REQUIRED_GROUPS": "staff"}, {}, False),
        ({"REQUIRED_GROUPS": "staff"}, {"groups": ["staff"], "email": "a@b.example"}, False),
        ({"REQUIRED_GROUPS": "staff", "ALLOWED_EMAILS": ""}, {"roles": ["staff"]}, True),
    ],
)
def test_addresses_and_groups_decide(start, provider, env, claims, admitted):
    provider.people["ada"] = claims
    reply = App(server := start(**env), provider).log_in()
    assert (reply.status, len(server.rows())) == ((303, 1) if admitted else (403, 0))


def test_one_who_was_refused_can_pick_another_account(provider, app):
    provider.people["ada"] = {"email": "ada@home.example"}
    assert "ada@home.example is not among" in app.log_in().body
    app.browser.open(app.authorize_url())
    assert "prompt=login" in app.browser.post().headers["location"]


def test_the_list_is_checked_at_every_request(start, app):
    app.sign_in().server = start(ALLOWED_EMAILS="bo@example.com")
    assert app.call("whoami").status == 401
    assert refusal(app.refresh()) == (400, "invalid_grant")


@pytest.mark.parametrize(
    "wrong", [{"aud": "other"}, {"iss": "https://x.example"}, {"nonce": "x"}, {"key": "two"}]
)
def test_an_id_token_must_be_for_this_login(server, provider, app, wrong):
    provider.id_claims = wrong
    assert app.log_in().status in (403, 503) and server.rows() == []


def test_the_providers_tokens_are_neither_taken_nor_given_out(server, provider, app):
    app.sign_in()
    [theirs] = provider.refresh_tokens
    claims = jwt.decode(app.tokens["access_token"], options={"verify_signature": False})
    secret = app.tokens["refresh_token"].rpartition(".")[2]
    assert theirs not in repr([app.tokens, claims, server.rows()])
    assert secret not in repr(server.rows())
    app.tokens["access_token"] = provider.token()
    assert app.call("whoami").status == 401


def test_with_the_public_keys_a_token_is_checked_with_no_secret(start, provider, app, advance):
    published = app.server.get("/.well-known/jwks.json").json
    app.sign_in().server = start(PUBLIC_KEYS=json.dumps(published), DATA_KEY="")
    provider.requests.clear()
    assert app.call("whoami").status == 200 and provider.requests == []
    assert app.server.get("/.well-known/jwks.json").json == published
    advance(911)
    assert "has expired" in app.call("whoami").body


def test_userinfo_fills_in_what_the_id_token_leaves_out(provider, app):
    provider.metadata["userinfo_endpoint"] = f"{provider.url}/userinfo"
    provider.userinfo = lambda: (200, {"sub": "ada", "groups": ["staff"]})
    assert app.sign_in().call("write").text == "written"
    provider.userinfo = lambda: (200, {"sub": "bo", "groups": ["staff"]})
    assert app.log_in().status == 403


def test_a_person_in_very_many_groups_gets_a_token_that_fits_a_header(provider, app):
    provider.people["ada"] = {"groups": ["staff", *(f"group-{n:030}" for n in range(900))]}
    assert app.sign_in().call("whoami").value["groups"] == ["staff"]
    assert len(app.tokens["access_token"]) < 2000


def test_at_google_a_domain_needs_hd(provider, start, monkeypatch):
    for module in gate, openid:
        monkeypatch.setattr(module, "GOOGLE", provider.url)
    app = App(start(LOGIN_SCOPES="profile"), provider)
    assert app.log_in().status == 403
    assert provider.asked["scope"] == "openid email profile"
    assert (provider.asked["access_type"], provider.asked["prompt"]) == ("offline", "consent")
    provider.people["ada"] = {"hd": "example.com"}
    assert app.sign_in().refresh().status == 200
    provider.people["ada"] = {}
    assert app.refresh().status == 400


def test_at_entra_only_xms_edov_verifies_an_address(provider, start):
    provider.metadata |= {"issuer": f"{provider.url}/t1/v2.0", "cloud_instance_name": "x"}
    provider.discovery_path = "/t1/v2.0/.well-known/openid-configuration"
    app = App(start(LOGIN_ISSUER=provider.metadata["issuer"]), provider)
    provider.people["ada"] = {"tid": "t1"}
    assert app.log_in().status == 403 and "prompt" not in provider.asked
    provider.people["ada"] = {"tid": "t1", "email_verified": None, "xms_edov": True}
    assert app.sign_in().call("whoami").value["email"] == "ada@example.com"


def test_doctor_is_told_of_a_secret_that_the_provider_refuses(start, provider):
    def described():
        return start().send("GET", "/pages/callback", {"Accept": "application/json"}, "").json

    assert described()["sign_in_url"].startswith(provider.url)
    provider.reply = lambda *request: (401, {"error": "invalid_client"})
    assert "the secret login" in described()["failure"]


class GitHubsApi(Provider):
    status = 200

    def respond(self, request):
        path, _, query = request.path.partition("?")
        if path == "/login/oauth/access_token":
            return 200, {"access_token": "gho_1"}
        many = [{"login": f"org{number}"} for number in range(100)]
        return self.status, {
            "/user": {"id": 42, "login": "ada"},
            "/user/orgs": many if query.endswith("page=1") else [{"login": "acme"}],
            "/user/teams": [{"organization": {"login": "acme"}, "slug": "ops"}],
            "/user/emails": [
                {"email": "old@example.com", "primary": False, "verified": True},
                {"email": "ada@example.com", "primary": True, "verified": True},
            ],
        }[path]


def test_at_github_the_subject_is_the_id_and_groups_are_organisations_and_teams(start, monkeypatch):
    with GitHubsApi() as github:
        monkeypatch.setattr(GitHub, "site", github.url)
        monkeypatch.setattr(GitHub, "api", github.url)
        app = App(start(LOGIN_ISSUER="github", REQUIRED_GROUPS="acme/ops"), github).sign_in()
        seen = app.call("whoami").value
        assert (seen["subject"], seen["email"]) == ("42", "ada@example.com")
        assert seen["issuer"] == "https://github.com" and "acme" in seen["groups"]
        for github.status, expected in (200, 200), (403, 503), (401, 400), (200, 400):
            assert app.refresh().status == expected
