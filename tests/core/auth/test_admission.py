"""Tokens that resemble one of ours, and the scopes that a client is led to ask for."""

import pytest

from servers import URL

ID_TOKEN = {"client_id": None, "name": "Ada"}


@pytest.mark.parametrize(
    ("audience", "claims", "status"),
    [
        ("abc123", {}, 401),
        ("abc123", {"azp": "abc123"}, 401),
        ("abc123", {"azp": "phone-app"}, 401),
        ("abc123", {"groups": ["staff"], "scope": " ", "roles": []}, 401),
        ("abc123", {"aud": ["abc123", "https://other.example"]}, 401),
        (f"abc123,{URL}", {"aud": "abc123"}, 401),
        ("https://app.example/client.json", {"azp": "https://app.example/client.json"}, 401),
        ("abc123", {"scope": "openid"}, 200),
        ("abc123", {"scp": ["read"]}, 200),
        ("abc123", {"roles": ["staff"]}, 200),
        ("abc123", {"token_use": "access"}, 200),
        ("abc123", {"header": {"typ": "at+jwt"}}, 200),
        (URL, {}, 200),
        (f"abc123,{URL}", {"aud": URL}, 200),
        ("api://default", {"cid": "app"}, 200),
    ],
)
def test_a_token_for_a_client_id_must_show_that_it_grants_access(
    serve, issuer, audience, claims, status
):
    server = serve("notes", env=issuer.env | {"COLDCALL_AUDIENCE": audience})
    server.token = issuer.token(**ID_TOKEN | {"aud": audience} | claims)
    assert server.call("who").status == status


@pytest.mark.parametrize(
    ("source", "settings", "base", "scope", "status"),
    [
        ("notes", "", "", "crm.read", 401),
        ("notes", "", "", None, 401),
        ("notes", "login_scopes = []", "", "crm.read", 401),
        ("notes", 'login_scopes = ["openid"]', "", "openid crm.read", 401),
        ("unscoped", "", "use", "crm.read", 401),
        ("notes", "", "", "crm.read notes.write", 200),
        ("notes", "", "use", "use", 200),
        ("notes", 'login_scopes = ["notes.read"]', "", "notes.read", 200),
        ("unscoped", "", "", "crm.read", 401),
        ("unscoped", "", "", None, 401),
        ("unscoped", "", "openid", "openid crm.read", 401),
        ("unscoped", "", "use", "use", 200),
    ],
)
def test_a_machine_needs_one_of_the_scopes_that_the_project_names(
    serve, issuer, source, settings, base, scope, status
):
    env = {"MACHINE_CLIENTS": "cron", "MACHINE_GROUPS": "admins", "BASE_SCOPE": base}
    server = serve(source, settings, env=issuer.env | {f"COLDCALL_{k}": env[k] for k in env})
    server.token = issuer.token(aud=None, client_id="cron", scope=scope)
    assert server.call("who").status == status


KEYCLOAK = {"typ": "Bearer", "azp": "cron", "client_id": None, "sub": "5d0c"}
SERVICE_ACCOUNT = KEYCLOAK | {"preferred_username": "service-account-cron"}


@pytest.mark.parametrize(
    ("claims", "groups"),
    [
        (KEYCLOAK | {"preferred_username": "ada"}, []),
        (KEYCLOAK, []),
        (SERVICE_ACCOUNT, []),  # A person can choose that name.
        ({"sub": "ada"}, []),
        ({"sub": "cron", "username": "cron"}, []),
        ({"sub": "cron"}, ["admins"]),
        ({"sub": None}, ["admins"]),
        ({"sub": "cron@clients", "gty": "client-credentials"}, ["admins"]),
        (SERVICE_ACCOUNT | {"client_id": "cron"}, ["admins"]),
        (SERVICE_ACCOUNT | {"clientId": "cron"}, ["admins"]),
        (KEYCLOAK | {"clientHost": "192.0.2.1"}, ["admins"]),
    ],
)
def test_only_a_token_that_shows_itself_a_machines_gets_the_groups(serve, issuer, claims, groups):
    env = {"MACHINE_CLIENTS": "cron", "MACHINE_GROUPS": "admins", "BASE_SCOPE": "use"}
    server = serve("identity", env=issuer.env | {f"COLDCALL_{k}": env[k] for k in env})
    server.token = issuer.token(**{"aud": None, "client_id": "cron", "scope": "use"} | claims)
    assert server.call("who").value[3] == groups


@pytest.mark.parametrize("tid", ["42", "127", "", 42])
@pytest.mark.parametrize("claim", ["scope", "scp"])
def test_a_tid_alone_does_not_make_a_token_entras(serve, issuer, tid, claim):
    server = serve("notes", env=issuer.env | {"COLDCALL_SCOPE_PREFIX": "api/"})
    server.token = issuer.token(tid=tid, **{claim: "api/read notes.write"})
    assert server.call("who").value == [["read"], []]


@pytest.mark.parametrize("claims", [{"client_id": None, "roles": ["staff"]}, {}])
def test_entras_id_tokens_and_tokens_that_grant_nothing_are_refused(serve, issuer, claims):
    issuer.metadata["issuer"] += "/tenant/v2.0"
    env = {"COLDCALL_ISSUER": issuer.metadata["issuer"], "COLDCALL_JWKS_URL": issuer.url + "/keys"}
    server = serve("notes", env=issuer.env | env)
    server.token = issuer.token(tid="tenant", **claims)
    assert server.call("who").status == 401


def test_without_login_scopes_a_client_is_led_to_no_scope_until_it_needs_one(serve, issuer):
    server = serve("notes", "login_scopes = []", env=issuer.env)
    assert "scope=" not in server.call("who").headers["www-authenticate"]
    assert "scopes_supported" not in server.get("/.well-known/oauth-protected-resource").json
    server.token = issuer.token()
    assert 'scope="notes.write"' in server.call("write").headers["www-authenticate"]
