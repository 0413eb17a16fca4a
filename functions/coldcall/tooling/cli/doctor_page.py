"""The part of `coldcall doctor` that checks the page where people answer and connect accounts."""

from urllib.parse import parse_qsl

from coldcall.core.protocol.urls import is_secure, origin_of
from coldcall.tooling.cli.probing import Findings, HttpReply, send

_PAGE = (
    "PageClientId must be a public client there, with the callback {} and leave to ask for this "
    "endpoint's scopes."
)
_LOGIN = "LoginClientId must be a web application there, with the callback {} and LoginScopes."


def check_page(url: str, report: Findings) -> None:
    address = f"{origin_of(url)}/pages/callback"
    reply = send("GET", address, {"Accept": "application/json"})
    match reply.body:
        case {"callback": str(callback), "sign_in_url": str(sign_in_url), "logs_in": True}:
            _check_client(sign_in_url, callback, report, _LOGIN)
    match reply.body:
        case {"callback": str(), "problem": str(problem), "needed": False}:
            report.note(
                f"No tool seems to need the page for questions. For one that does, {problem}."
            )
        case {"callback": str(), "problem": str(problem)}:
            report.fail("The page for questions and connections cannot work.", problem)
        case {"callback": str(callback)}:
            report.ok(f"It serves a page for questions and connections, with callback {callback}")
            if reply.body.get("sign_in_url") and not reply.body.get("logs_in"):
                _check_client(str(reply.body["sign_in_url"]), callback, report, _PAGE)
        case {"failure": str(failure)}:
            remedy = "Check the provider's settings: the stack's parameters, or locally .env."
            report.fail(f"Nobody can log in: {failure}.", remedy)
        case _ if reply.status != 404:
            report.note(
                f"{address} is not served ({reply.reason}). If tools ask by link or use a "
                "connection, route /pages/ to the function, with no authorizer."
            )


def _check_client(sign_in_url: str, callback: str, report: Findings, cure: str) -> None:
    if not is_secure(sign_in_url):
        remedy = "Have the issuer publish an https authorization_endpoint."
        return report.fail("The page would send people to sign in without https.", remedy)
    reply = send("GET", sign_in_url, {"Accept": "text/html"})
    if reply.status in (0, 429) or reply.status >= 500:
        remedy = "Check the issuer's status, and run this again."
        return report.fail(f"The issuer does not answer the page's sign-in: {reply.reason}", remedy)
    if refusal := _refusal(reply):
        return report.fail(
            f"The issuer refuses the page's sign-in: {refusal}",
            cure.format(callback),
        )
    return report.ok(
        "The issuer raises no objection to the page's client and callback. "
        "Some object only once a person has signed in."
    )


def _refusal(reply: HttpReply) -> str | None:
    """A bad scope is sent to the callback, and a bad client is not (RFC 6749, 4.1.2.1).

    For that, most issuers answer 4xx, but some redirect to an error page of their own.
    """
    if reply.status >= 400:
        return reply.reason
    page, _, query = reply.headers.get("location", "").replace("#", "?", 1).partition("?")
    said = dict(parse_qsl(query))
    if "error" in said:
        return f"{said['error']} {said.get('error_description', ''):.400}".strip()
    return f"it redirects to {page}" if page.endswith("/error") else None
