"""GitHub, which has no OpenID Connect for people. Its API says who somebody is."""

from itertools import count
from typing import Any

from coldcall.core.codec import Json
from coldcall.features.connections.oauth import GrantRefused, OAuthClient, ProviderFailed
from coldcall.features.login.gate import GITHUB
from coldcall.features.login.providers import REQUEST_SECONDS, Login, LoginProvider, get
from coldcall.features.pages.visit import Flow

_PAGE_SIZE = 100


class GitHub(LoginProvider):
    site, api = GITHUB, "https://api.github.com"

    def url(self, flow: Flow, state: str, lasting: bool, afresh: bool, deadline: float) -> str:
        # It keeps ten tokens for each set of scopes. Visits to the page must not use up a client's.
        scopes = ["user:email", "read:org", *(["read:user"] if lasting else [])]
        scope = " ".join(dict.fromkeys([*scopes, *self._env.login_scopes]))
        prompt = "select_account" if afresh else ""
        return self._client().sign_in_url(
            self._callback, state, flow.verifier, scope=scope, prompt=prompt
        )

    def redeem(self, code: str, iss: str, flow: Flow, deadline: float) -> Login:
        if iss not in ("", self.site, f"{self.site}/login/oauth"):
            raise GrantRefused("the answer came from another service")
        tokens = self._client().redeem(code, self._callback, flow.verifier, REQUEST_SECONDS)
        kept = {"refresh": tokens.refresh} if tokens.refresh else {"access": tokens.access}
        return Login(self._claims(tokens.access), kept)

    def ask_again(self, login: Login, deadline: float) -> Json:
        if "access" in login.tokens:  # It does not expire.
            return self._claims(login.tokens["access"])
        tokens = self._client().refresh(login.tokens["refresh"], REQUEST_SECONDS)
        login.tokens["refresh"] = tokens.refresh
        return self._claims(tokens.access)

    def _claims(self, token: str) -> Json:
        user = self._get("/user", token)
        groups = [each["login"] for each in self._every("/user/orgs", token)]
        teams = self._every("/user/teams", token)
        groups += [f"{each['organization']['login']}/{each['slug']}" for each in teams]
        # A name can be given up, and taken by somebody else. The id cannot.
        claims = {"iss": GITHUB, "sub": str(user["id"]), "preferred_username": user["login"]}
        for each in self._every("/user/emails", token):
            if each["primary"] and each["verified"]:
                claims |= {"email": each["email"], "email_verified": True}
        return claims | {"name": user.get("name"), "groups": groups}

    def _every(self, path: str, token: str) -> list[Json]:
        items: list[Json] = []
        for page in count(1):
            items += self._get(f"{path}?per_page={_PAGE_SIZE}&page={page}", token)
            if len(items) < page * _PAGE_SIZE:
                break
        return items

    def _get(self, path: str, token: str) -> Any:
        status, reply = get(self.api + path, token)
        if status == 401:
            raise GrantRefused("GitHub has revoked the login")
        if status != 200:
            raise ProviderFailed(f"it answered {status} for {path.partition('?')[0]}")
        return reply

    def _client(self) -> OAuthClient:
        urls = f"{self.site}/login/oauth/authorize", f"{self.site}/login/oauth/access_token"
        return OAuthClient(*urls, self._env.login_client_id, self._secret())
