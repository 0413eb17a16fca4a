"""Access tokens: which are admitted, and what is read from them."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from servers import URL, private_key, public_jwk

METADATA = "https://mcp.example.com/.well-known/oauth-protected-resource/mcp"


@pytest.fixture
def start(serve, issuer):
    def start(settings="", **env):
        server = serve(
            "identity", settings, env=issuer.env | {f"COLDCALL_{k}": env[k] for k in env}
        )
        server.who = lambda token: server.call("who", headers={"Authorization": f"Bearer {token}"})
        return server

    return start


def test_no_token_gets_a_challenge_that_leads_to_sign_in(start, issuer):
    server = start(SCOPE_PREFIX="api/", BASE_SCOPE="use")
    reply = server.post("not even JSON", {"Host": "evil.example"}, method="GET")
    assert (reply.status, reply.json["error"]) == (401, "unauthorized")
    assert reply.headers["www-authenticate"] == (
        f'Bearer resource_metadata="{METADATA}", scope="api/use api/read api/write"'
    )
    for path in (
        "/.well-known/oauth-protected-resource/mcp",
        "/.well-known/oauth-protected-resource",
    ):
        document = server.get(path).json
        assert (document["resource"], document["authorization_servers"]) == (URL, [issuer.url])
        assert document["scopes_supported"] == ["api/use", "api/read", "api/write"]
    assert server.get("/.well-known/oauth-authorization-server").status == 404
    assert issuer.requests == []


def test_a_missing_scope_gets_a_challenge_with_all_that_the_call_needs(start, issuer):
    server = start('login_scopes = ["read"]')
    assert server.call("edit").headers["www-authenticate"].endswith('scope="read"')
    server.token = issuer.token(scope="read")
    reply = server.call("edit")
    assert reply.status == 403
    assert reply.headers["www-authenticate"].startswith(
        f'Bearer error="insufficient_scope", resource_metadata="{METADATA}", scope="read write"'
    )


PROVIDERS = {
    "cognito": (
        {"SCOPE_PREFIX": URL + "/"},
        {"token_use": "access", "scope": f"openid {URL}/read", "cognito:groups": ["staff"]},
    ),
    "auth0": (
        {},
        {
            "aud": [URL, "x/userinfo"],
            "client_id": None,
            "azp": "app",
            "scope": "read",
            "groups": ["staff"],
        },
    ),
    "okta": (
        {"AUDIENCE": "api://default"},
        {
            "aud": "api://default",
            "client_id": None,
            "cid": "app",
            "scp": ["read"],
            "groups": ["staff"],
        },
    ),
    "entra": (
        {"AUDIENCE": "0a1b", "SCOPE_PREFIX": URL + "/"},
        {
            "aud": "0a1b",
            "tid": "t",
            "client_id": None,
            "azp": "app",
            "scp": "read",
            "roles": ["staff"],
        },
    ),
    "keycloak": (
        {},
        {"typ": "Bearer", "nonce": "n", "scope": "read", "realm_access": {"roles": ["staff"]}},
    ),
}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_providers_token_gives_the_same_caller(start, issuer, provider):
    env, claims = PROVIDERS[provider]
    path = {"auth0": "/", "entra": "/t/v2.0"}.get(provider, "")
    issuer.metadata["issuer"] += path
    issuer.discovery_path = path.rstrip("/") + issuer.discovery_path
    issuer.keys[:0] = [public_jwk("two") | {"kid": "one", "use": "enc"}, {"kty": "new"}, None]
    settings = 'group_claims = ["realm_access.roles"]' if provider == "keycloak" else ""
    server = start(settings, ISSUER=issuer.metadata["issuer"], **env)
    assert server.who(issuer.token(**claims)).value == ["ada", "app", ["read"], ["staff"]]


def test_the_scope_prefix_is_removed_exactly(start, issuer):
    token = issuer.token(scope="api/a other/b c xapi/d api/api/e")
    assert start(SCOPE_PREFIX="api/").who(token).value[2] == ["a", "api/e"]


def test_elliptic_keys_and_rfc_8414_discovery_work(start, issuer):
    key = ec.generate_private_key(ec.SECP256R1())
    issuer.keys = [
        jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "one"}
    ]
    issuer.metadata["issuer"] += "/tenant"
    issuer.discovery_path = "/.well-known/oauth-authorization-server/tenant"
    token = issuer.token(algorithm="ES256", signer=key, header={"typ": "at+jwt"})
    assert start(ISSUER=issuer.metadata["issuer"]).who(token).value[0] == "ada"


def test_a_clock_a_few_seconds_off_is_accepted(start, issuer):
    now = int(time.time())
    assert start().who(issuer.token(iat=now + 5, nbf=now + 5, exp=now - 3)).status == 200


def swap_payload(issuer):
    good, other = issuer.token().split("."), issuer.token(sub="root").split(".")
    return ".".join([good[0], other[1], good[2]])


BAD_TOKENS = {
    "expired": lambda i: i.token(exp=int(time.time()) - 60),
    "no expiry": lambda i: i.token(exp=None),
    "expiry is not a number": lambda i: i.token(exp=[1]),
    "expiry is infinite": lambda i: i.token(exp=float("inf")),
    "not yet valid": lambda i: i.token(nbf=int(time.time()) + 600),
    "issuer with a slash": lambda i: i.token(iss=i.url + "/"),
    "part of the issuer": lambda i: i.token(iss=i.url[:-1]),
    "no issuer": lambda i: i.token(iss=None),
    "another audience": lambda i: i.token(aud=URL + "/other"),
    "audience is an object": lambda i: i.token(aud={URL: 1}),
    "another app in the pool": lambda i: i.token(aud=None, token_use="access"),
    "a listed machine, for another audience": lambda i: i.token(client_id="robot", aud="other"),
    "a Cognito ID token": lambda i: i.token(token_use="id"),
    "a Keycloak ID token": lambda i: i.token(typ="ID"),
    "an OpenID ID token": lambda i: i.token(nonce="n"),
    "a logout token": lambda i: i.token(header={"typ": "logout+jwt"}),
    "nobody": lambda i: i.token(sub=None, client_id=None),
    "subject is a number": lambda i: i.token(sub=7),
    "unsigned": lambda i: i.token(algorithm="none"),
    "symmetric": lambda i: i.token(algorithm="HS256", signer=i.keys[0]["n"]),
    "a published symmetric key": lambda i: i.token("oct", algorithm="HS256", signer="a" * 48),
    "another key's signature": lambda i: i.token(signer=private_key("two")),
    "an unknown key": lambda i: i.token("two"),
    "its own key": lambda i: i.token("two", {"jwk": public_jwk("two"), "jku": i.url + "/x"}),
    "an unknown critical header": lambda i: i.token(header={"crit": ["x"], "x": 1}),
    "an altered payload": swap_payload,
    "no signature": lambda i: i.token().rpartition(".")[0] + ".",
    "two headers joined": lambda i: f"{i.token()},Bearer {i.token()}",
    "too long": lambda i: i.token(padding="x" * 20_000),
    "opaque": lambda i: "abcdef",
    "not ASCII": lambda i: 'é".é.\r',
    "empty": lambda i: "",
}


@pytest.mark.parametrize("name", BAD_TOKENS)
def test_no_bad_token_gets_in(start, issuer, name):
    issuer.keys.append({"kty": "oct", "kid": "oct", "k": "YWFh" * 16})
    reply = start("allow_anonymous = true", MACHINE_CLIENTS="robot").who(BAD_TOKENS[name](issuer))
    assert (reply.status, reply.json["error"]) == (401, "invalid_token")
    assert reply.headers["www-authenticate"].startswith('Bearer error="invalid_token"')


@pytest.mark.filterwarnings("ignore:The RSA key is 1024 bits")
def test_a_weak_key_signs_nothing(start, issuer):
    weak = rsa.generate_private_key(65537, 1024)
    issuer.keys = [
        jwt.algorithms.RSAAlgorithm.to_jwk(weak.public_key(), as_dict=True) | {"kid": "one"}
    ]
    assert start().who(issuer.token(signer=weak)).status == 401


def test_a_machine_token_needs_a_listed_client_and_one_of_our_scopes(start, issuer):
    server = start(MACHINE_CLIENTS="robot", MACHINE_GROUPS="bots", SCOPE_PREFIX="api/")
    machine = {"aud": None, "token_use": "access", "sub": "robot", "client_id": "robot"}
    assert server.who(issuer.token(**machine, scope="api/use")).value[3] == ["bots"]
    assert server.who(issuer.token(**machine, scope="other/use")).status == 401


def test_a_remembered_token_is_checked_again_once_it_expires(start, issuer, monkeypatch, advance):
    server, token = start(), issuer.token(exp=int(time.time()) + 60)
    assert server.who(token).status == 200

    def expired(*arguments, **options):
        raise jwt.ExpiredSignatureError

    monkeypatch.setattr(jwt, "decode", expired)
    assert server.who(token).status == 200
    advance(61)
    assert server.who(token).status == 401


def test_a_rotated_key_is_found_and_unknown_keys_do_not_flood_the_issuer(start, issuer, advance):
    server = start(JWKS_URL=issuer.url + "/keys")
    assert server.who(issuer.token()).status == 200
    issuer.keys.append(public_jwk("two"))
    assert server.who(issuer.token("two")).status == 200
    advance(11)
    for number in range(30):
        assert server.who(issuer.token(header={"kid": str(number)})).status == 401
    assert len(issuer.requests) == 3


def test_last_good_keys_serve_for_a_bounded_time(start, issuer, advance):
    server = start()
    assert server.who(issuer.token()).status == 200
    issuer.fault = "error"
    advance(1800)
    assert server.who(issuer.token()).status == 200
    advance(1900)
    reply = server.who(issuer.token())
    assert (reply.status, "VPC" in reply.body) == (503, True)


def test_a_discovery_document_for_another_issuer_is_not_trusted(start, issuer):
    token = issuer.token()
    issuer.metadata["issuer"] += "/"
    reply = start().who(token)
    assert (reply.status, "names the issuer" in reply.body) == (503, True)


@pytest.mark.parametrize("name", ["ISSUER", "JWKS_URL", "URL"])
def test_plain_http_is_for_loopback_only(start, name):
    reply = start(**{name: "http://example.invalid/mcp"}).call("who")
    assert (reply.status, f"COLDCALL_{name}" in reply.body) == (503, True)


def test_the_facade_lists_s256_for_an_issuer_that_omits_it(start, issuer):
    del issuer.metadata["code_challenge_methods_supported"]
    issuer.metadata["authorization_response_iss_parameter_supported"] = True
    server, origin = start(ADVERTISE_S256="true"), "https://mcp.example.com"
    assert server.get("/.well-known/oauth-protected-resource").json["authorization_servers"] == [
        origin
    ]
    facade = server.get("/.well-known/oauth-authorization-server").json
    assert (facade["issuer"], facade["code_challenge_methods_supported"]) == (origin, ["S256"])
    assert facade["token_endpoint"] == issuer.url + "/token"
    assert "authorization_response_iss_parameter_supported" not in facade
    assert server.who(issuer.token()).status == 200
