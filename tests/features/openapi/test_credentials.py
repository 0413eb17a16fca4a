"""How a call signs in to an upstream API."""

import base64
import html
import json
import re
from urllib.parse import parse_qs, quote, quote_plus

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from coldcall.compiler.problems import BuildError
from documents import one
from servers import Loopback
from support import problems


def test_credentials_come_from_secrets_and_the_callers_token_stays_here(api, upstream, issuer):
    env = issuer.env | {"COLDCALL_SECRET_T": "token-1\n", "COLDCALL_SECRET_K": "key-1"}
    key = {"header": "X-Key", "secret": "k"}
    server = api(one(), env, bearer_secret="t", api_key=key, subject_header="X-User")
    server.token = issuer.token(sub="auth0|é\r\nX: y")
    upstream.respond = lambda request: (403, b"key-1 is not allowed")
    assert server.call("op").failure == "HTTP 403: [hidden] is not allowed"
    headers = upstream.requests[0].headers
    assert (headers["Authorization"], headers["X-Key"]) == ("Bearer token-1", "key-1")
    assert headers["X-User"] == "auth0|%C3%A9%0D%0AX:%20y"
    assert server.token not in str(headers)


def test_the_subject_goes_with_its_tenant(api, upstream, issuer):
    declared = {"name": "x_user_org_id", "in": "header", "required": True}
    document = one()
    [[operation]] = (path.values() for path in document["paths"].values())
    operation["parameters"] = [declared]
    settings = 'identity_claims = ["org.id"]'
    server = api(document, issuer.env, settings, subject_header="X-User", open_headers=True)
    for org in {"id": "é\r\n"}, {"id": 7}, {"id": ["b", "a"]}, None:
        server.token = issuer.token(org=org)
        server.call("op")
    sent = [request.headers["X-User-Org-Id"] for request in upstream.requests]
    assert sent == ["%C3%A9%0D%0A", "7", '["a","b"]', ""]
    assert "Invalid" in server.call("op", {"headers": {"x_user_org_id": "theirs"}}).failure


def test_two_claims_cannot_share_a_header(api):
    with pytest.raises(BuildError, match="one header"):
        api(one(), settings='identity_claims = ["org.id", "org_id"]', subject_header="X-User")


def test_a_client_credentials_token_is_kept_until_it_is_refused(api, upstream):
    with Loopback(lambda request: (200, {"access_token": f"t{len(tokens.requests)}"})) as tokens:
        oauth = {"token_url": tokens.url, "client_id": "id", "secret": "s", "scope": "a b"}
        server = api(one(), {"COLDCALL_SECRET_S": "p:w"}, oauth=oauth)
        server.call("op"), server.call("op")
        upstream.respond = lambda r: (401 if r.headers["Authorization"] == "Bearer t1" else 200, 1)
        assert server.call("op").value == 1
    first, _ = tokens.requests
    assert base64.b64decode(first.headers["Authorization"][6:]) == b"id:p%3Aw"
    assert parse_qs(first.body.decode()) == {"grant_type": ["client_credentials"], "scope": ["a b"]}


def test_a_sigv4_signature_covers_the_request_as_it_arrives(api, upstream):
    document = one("/{p}", "post", parameters=[{"name": "q", "in": "query"}])
    api(document, sigv4="execute-api").call("op", {"p": "a b", "query": {"q": "é &"}})
    [sent] = upstream.requests
    names = sent.headers["Authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")
    request = AWSRequest("POST", upstream.url + sent.path, {n: sent.headers[n] for n in names})
    request.context["timestamp"] = sent.headers["X-Amz-Date"]
    signer = SigV4Auth(Credentials("testing", "testing"), "execute-api", "us-east-1")
    signature = signer.signature(
        signer.string_to_sign(request, signer.canonical_request(request)), request
    )
    assert sent.headers["Authorization"].endswith(signature)


SECRET = 'Zq7/Kx+Wm9 &"é>?Ty4='


@pytest.mark.parametrize("status", [200, 403])
@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote_plus,
        html.escape,
        lambda text: quote(quote(text, safe="")),
        lambda text: json.dumps(json.dumps(text).replace("/", r"\/")),
        lambda text: text.encode().hex(),
        lambda text: base64.b64encode(text.encode()).decode(),
        lambda text: base64.b64encode(f"k={text};".encode()).decode(),
        lambda text: base64.urlsafe_b64encode(f"key={text}".encode()).decode(),
    ],
)
def test_a_reply_never_repeats_a_credential(api, upstream, status, spell):
    server = api(one(), {"COLDCALL_SECRET_K": SECRET}, api_key={"query": "k", "secret": "k"})
    for charset in "utf-8", "utf-16":
        body, kind = f"sent: {spell(SECRET)}.".encode(charset), f"text/plain; charset={charset}"
        upstream.respond = lambda _, body=body, kind=kind: (status, body, {"Content-Type": kind})
        [block] = server.call("op").result["content"]
        assert re.fullmatch(r"(HTTP 403: )?sent: .{0,6}\[hidden\].{0,6}\.", block["text"])


@pytest.mark.parametrize(
    "options",
    [
        {"bearer_secret": "k"},
        {"api_key": {"header": "X-Pass", "secret": "k"}},
        {"headers": {"Authorization": "Token hush-1"}},
        {"headers": {"X-Api-Key": "hush-1"}},
        {"headers": {"Cookie": "theme=dark; session=hush-1"}},
        {"headers": {"Authorization": "Basic " + base64.b64encode(b"ann:hush-1").decode()}},
        {"sigv4": "execute-api"},
    ],
)
def test_a_service_that_echoes_its_request_shows_no_credential(api, upstream, options):
    def echo(request):
        sent = request.headers.get("Authorization", "-").split()[-1]
        return 200, [sent, "-" if "sigv4" in options else "hush-1"], {"Link": sent}

    upstream.respond = echo
    reply = api(one(), {"COLDCALL_SECRET_K": "hush-1"}, reply_headers=["Link"], **options).call(
        "op"
    )
    assert {*reply.value} - {"-"} == {"[hidden]"}
    assert reply.result["content"][1]["text"] in ("Link: [hidden]", "Link: -")


def test_data_that_only_looks_like_a_credential_is_kept(api, upstream):
    options = {"api_key": {"query": "k", "secret": "k"}, "headers": {"X-Version": "2030-01-31"}}
    server = api(one(), {"COLDCALL_SECRET_K": "3"}, sigv4="execute-api", **options)
    upstream.respond = lambda r: (200, [3, "ok=3", "2030-01-31", r.headers["X-Amz-Date"], r.path])
    value, [sent] = server.call("op").value, upstream.requests
    assert value == [3, "ok=3", "2030-01-31", sent.headers["X-Amz-Date"], "/v1/x?k=[hidden]"]


@pytest.mark.parametrize(
    ("declaration", "builds"),
    [
        ('openapi("api.json", bearer_secret="k")', False),
        ('openapi("api.json", headers={"X-Api-Key": "k"})', False),
        ('openapi("api.json", base_url="http://b.invalid", sigv4="lambda")', False),
        ('openapi("api.json", bearer_secret="k", allow_http=True)', True),
        ('openapi("api.json", bearer_secret="k", base_url="http://localhost")', True),
        ('openapi("api.json", headers={"X-Version": "2"})', True),
    ],
)
def test_a_credential_in_the_clear_fails_the_build(project, declaration, builds):
    document = json.dumps(one() | {"servers": [{"url": "http://a.invalid"}]})
    module = f"from coldcall import openapi\n{declaration}"
    found = problems(project(None, files={"tools/api.json": document, "tools/main.py": module}))
    assert len(found) == (0 if builds else 1)
    assert all("main.py:2: error" in each and "allow_http=True" in each for each in found)


@pytest.mark.parametrize("allowed", [False, True])
def test_a_url_from_the_environment_is_held_to_the_same_rule(api, upstream, monkeypatch, allowed):
    options = {"bearer_secret": "k", "base_url_env": "ELSEWHERE", "allow_http": allowed}
    server = api(one(), {"COLDCALL_SECRET_K": "token-1"}, **options)
    # This spelling reaches the test's own server, and is not known for loopback.
    monkeypatch.setenv("ELSEWHERE", upstream.url.replace("127.0.0.1", "127.1"))
    assert server.call("op").result.get("isError", False) is not allowed
    assert len(upstream.requests) == allowed
