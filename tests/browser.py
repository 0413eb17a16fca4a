"""A browser without script, on a handler: cookies, redirects and forms. And a provider to visit."""

import base64
import hashlib
import os
import re
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlencode, urlsplit

import urllib3

from servers import URL, Issuer
from support import Remote

ORIGIN = URL.removesuffix("/mcp")


def link_in(reply):
    link = reply.result["_meta"]["coldcall/link"]
    assert link in reply.failure
    return link


class Page(HTMLParser):
    def __init__(self, reply):
        super().__init__()
        self.status, self.headers, self.html = reply.status, reply.headers, reply.body
        self.text, self.tags = "", []
        self.feed(re.sub("<style>.*</style>", "", reply.body, flags=re.S))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data
        tag, attributes = self.tags[-1] if self.tags else ("", {})
        if tag == "textarea":
            attributes.setdefault("value", data.removeprefix("\n").replace("\n", "\r\n"))

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    @property
    def values(self):
        """What the form would send as it stands."""
        values = {}
        for tag, field in self.tags:
            if tag == "select":
                values[menu := field["name"]] = ""
            elif tag == "option" and "selected" in field:
                values[menu] = field["value"]
            elif field.get("type") == "checkbox":
                if "checked" in field:
                    values.setdefault(field["name"], []).append(field["value"])
            elif tag == "input":
                values[field["name"]] = field["value"].replace("\n", "")
            elif tag == "textarea":
                values[field["name"]] = field["value"]
        return values


class Browser:
    def __init__(self, server, *providers, user="ada", **claims):
        self.server, self.providers, self.claims = server, providers, claims | {"sub": user}
        self.cookie = ""

    def request(self, method, url, body="", **headers):
        headers |= {"Cookie": f"other=a b; {self.cookie}"}
        reply = self.server.send(
            method, urlsplit(url)._replace(scheme="", netloc="").geturl(), headers, body
        )
        self.cookie = reply.headers.get("set-cookie", self.cookie).partition(";")[0]
        return reply

    def open(self, url):
        return self.follow(self.request("GET", url))

    def follow(self, reply):
        while reply.status == 303:
            url = reply.headers["location"]
            for provider in self.providers:
                if url.startswith(provider.url + "/"):
                    url = provider.agree(url, self.claims)
            reply = self.request("GET", url)
        self.page = Page(reply)
        return self.page

    def post(self, action="accept", headers=None, **typed):
        body = urlencode(self.page.values | typed | {"coldcall.action": action}, doseq=True)
        usual = {"Origin": "null", "Sec-Fetch-Site": "same-origin"}
        return self.request("POST", self.page.all("form")[0]["action"], body, **headers or usual)

    def submit(self, action="accept", **typed):
        return self.follow(self.post(action, **typed))

    def answer(self, reply, action="accept", **typed):
        self.open(link_in(reply))
        return self.submit(action, **typed)


def upload(page, name, content, server=None):
    """Send the page's form to its action, which is on `server` if that is given. Where it leads."""
    hidden = [f for f in page.all("input") if "value" in f and "coldcall." not in f["name"]]
    fields = [*((f["name"], f["value"]) for f in hidden), ("file", (name, content))]
    action, (body, kind) = page.all("form")[0]["action"], urllib3.encode_multipart_formdata(fields)
    server = server or Remote("{}://{}".format(*urlsplit(action)))
    return server.send("POST", urlsplit(action).path, {"Content-Type": kind}, body).headers[
        "location"
    ]


class Provider(Issuer):
    """The code flow with PKCE. Each refresh token works once."""

    expires_in = 3600
    jwt = False

    def __init__(self):
        super().__init__()
        self.codes, self.refresh_tokens, self.refreshes = {}, {}, 0

    def agree(self, url, claims):
        self.asked = asked = dict(parse_qsl(urlsplit(url).query))
        self.codes[code := os.urandom(8).hex()] = asked, claims
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def respond(self, request):
        if request.path != "/token":
            return super().respond(request)
        return self.reply(request, dict(parse_qsl(request.body.decode())))

    def reply(self, request, form):
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            claims = self.refresh_tokens.pop(form["refresh_token"], None)
        else:
            asked, claims = self.codes.pop(form["code"], ({}, None))
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            proof = base64.urlsafe_b64encode(digest).decode().rstrip("="), form["redirect_uri"]
            claims = proof == (asked.get("code_challenge"), asked.get("redirect_uri")) and claims
        if not claims:
            return 400, {"error": "invalid_grant"}
        self.refresh_tokens[refresh := f"refresh-{os.urandom(8).hex()}"] = claims
        access = f"access-{claims['sub']}-{self.refreshes}"
        if self.jwt:
            access = self.token(client_id=form["client_id"], exp=2**32, **claims)
        return 200, {
            "access_token": access,
            "refresh_token": refresh,
            "expires_in": self.expires_in,
        }
