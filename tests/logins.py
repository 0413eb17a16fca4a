"""An OpenID provider whose accounts a test can change, and an OAuth client of the endpoint."""

import base64
import hashlib
import json
import os
from urllib.parse import parse_qsl, urlencode, urlsplit

from browser import Browser, Provider
from servers import URL

CALLBACK = "http://127.0.0.1:7777/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode()[:43]


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class OpenId(Provider):
    """`people` has each subject's claims as they are now. One who is None has been disabled."""

    refreshable = True
    userinfo = None

    def __init__(self):
        super().__init__()
        self.people, self.id_claims = {}, {}
        self.metadata["scopes_supported"] = ["openid", "email", "offline_access"]
        self.env = {
            "COLDCALL_AUTH": "login",
            "COLDCALL_URL": URL,
            "COLDCALL_LOGIN_ISSUER": self.url,
            "COLDCALL_LOGIN_CLIENT_ID": "endpoint",
            "COLDCALL_SECRET_LOGIN": "s3cret",
            "COLDCALL_ALLOWED_EMAILS": "@example.com",
            "COLDCALL_STATE_KEY": "k",
            "COLDCALL_DATA_KEY": "d",
        }

    def respond(self, request):
        if request.path == "/.well-known/jwks.json":  # Where a pool has them.
            return 200, {"keys": self.keys}
        return self.userinfo() if request.path == "/userinfo" else super().respond(request)

    def reply(self, request, form):
        if form["grant_type"] == "client_credentials":
            if form.get("client_secret") != "machine-secret":
                return 400, {"error": "invalid_client"}
            return 200, {"access_token": self.token(scope=f"{URL}/use {URL}/read")}
        asked, claims = self.codes.get(form.get("code"), ({}, None))
        subject = (claims or self.refresh_tokens.get(form.get("refresh_token"), {})).get("sub")
        usual = {"email": f"{subject}@example.com", "email_verified": True}
        status, tokens = super().reply(request, form)
        if status != 200 or (now := self.people.get(subject, {})) is None:
            return 400, {"error": "invalid_grant"}
        stated = {
            "aud": form["client_id"],
            "sub": subject,
            "nonce": asked.get("nonce"),
            "exp": 2**32,
        }
        tokens["id_token"] = self.token(**usual | now | stated | self.id_claims)
        return 200, tokens | ({} if self.refreshable else {"refresh_token": None})


class App:
    """With no `client_id`, it registers."""

    def __init__(self, server, provider, client_id=None, callback=CALLBACK, url=URL, **metadata):
        self.server, self.provider, self.callback, self.url = server, provider, callback, url
        self.credentials = {"client_id": client_id}
        if not client_id:
            usual = {"redirect_uris": [callback], "token_endpoint_auth_method": "none"}
            reply = server.post(usual | {"client_name": "Notes"} | metadata, path="/oauth/register")
            assert reply.status == 201, reply.body
            self.credentials = {k: reply.json.get(k) for k in ("client_id", "client_secret")}

    def authorize_url(self, **changes):
        asked = {
            "response_type": "code",
            "client_id": self.credentials["client_id"],
            "redirect_uri": self.callback,
            "state": "my state",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": self.url,
        }
        return f"{self.url.removesuffix('/mcp')}/oauth/authorize?{_encode(asked | changes)}"

    def log_in(self, user="ada", **changes):
        """The reply to the browser that comes back from the provider."""
        self.browser = browser = Browser(self.server, self.provider, user=user)
        assert browser.open(self.authorize_url(**changes)).status == 200, browser.page.text
        at_provider = browser.post().headers["location"]
        return browser.request("GET", self.provider.agree(at_provider, browser.claims))

    def code(self, user="ada", **changes):
        reply = self.log_in(user, **changes)
        assert reply.status == 303, reply.body
        return query_of(reply.headers["location"])["code"]

    def send(self, path="/oauth/token", headers=None, **form):
        return self.server.send("POST", path, headers or {}, _encode(self.credentials | form))

    def redeem(self, code, **changes):
        usual = {"code_verifier": VERIFIER, "redirect_uri": self.callback, "resource": self.url}
        return self.send(grant_type="authorization_code", code=code, **usual | changes)

    def sign_in(self, user="ada", **changes):
        reply = self.redeem(self.code(user, **changes))
        assert reply.status == 200, reply.body
        self.tokens = reply.json
        return self

    def refresh(self, token=None, **changes):
        token = token or self.tokens["refresh_token"]
        reply = self.send(grant_type="refresh_token", refresh_token=token, **changes)
        self.tokens = reply.json if reply.status == 200 else self.tokens
        return reply

    def call(self, name, arguments=None, **options):
        bearer = {"Authorization": f"Bearer {self.tokens['access_token']}"}
        return self.server.call(name, arguments, headers=bearer, **options)


def refusal(reply):
    return reply.status, json.loads(reply.body).get("error")


def fresh_id():
    return os.urandom(8).hex()


def _encode(form):
    return urlencode({k: v for k, v in form.items() if v is not None}, doseq=True)
