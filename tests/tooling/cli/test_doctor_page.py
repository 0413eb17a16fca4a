"""`coldcall doctor` checks the page, and whether the issuer accepts the page's client."""

import pytest

from coldcall.tooling.cli.doctor import Visit
from servers import Loopback

CALLBACK = "https://mcp.example.com/pages/callback"
WORKING = {"callback": CALLBACK, "problem": None, "sign_in_url": None}


@pytest.fixture
def examine(serve, capsys):
    server = serve("adding_unscoped")

    def examine(*page):
        def gateway(request):
            if (request.path, request.headers["Accept"]) == ("/pages/callback", "application/json"):
                return page
            reply = server.send(request.method, request.path, dict(request.headers), request.body)
            return reply.status, reply.body.encode(), reply.headers

        with Loopback(gateway) as front:
            visit = Visit(front.url + "/mcp", "the-token")
            visit.walk()
        lines = [line for line in capsys.readouterr().out.splitlines() if not line.startswith("{")]
        return visit.report.failed, "\n".join(lines)

    return examine


def test_nothing_is_said_of_a_project_with_no_page(examine):
    failed, report = examine(404, {})
    assert (failed, "page" in report) == (False, False), report


@pytest.mark.parametrize(
    ("page", "fails", "said"),
    [
        ((200, WORKING), False, f"with callback {CALLBACK}"),
        ((200, WORKING | {"problem": "Set PageClientId."}), True, "Set PageClientId."),
        ((200, WORKING | {"sign_in_url": "ftp://127.0.0.1/"}), True, "without https"),
        ((403, {"message": "Forbidden"}), False, "route /pages/ to the function"),
        ((200, b"<html>"), False, "route /pages/ to the function"),
    ],
)
def test_what_the_page_says_of_itself_is_reported(examine, page, fails, said):
    failed, report = examine(*page)
    assert (failed, said in report) == (fails, True), report


def redirect(location):
    return 302, b"", {"Location": location}


@pytest.mark.parametrize(
    ("answer", "fails", "said"),
    [
        ((200, b"<form>"), False, "raises no objection"),
        (redirect("/login?next=%2Ferror%3Ferror%3D1"), False, "raises no objection"),
        (redirect("/error?error=redirect_mismatch"), True, "sign-in: redirect_mismatch"),
        (redirect("/oauth/error?code=7"), True, "redirects to /oauth/error"),
        (
            redirect("/back?error=invalid_scope&error_description=No+use"),
            True,
            "invalid_scope No use",
        ),
        (redirect("/back#error=unauthorized_client"), True, "unauthorized_client"),
        ((400, b"<h1>Unknown client</h1>"), True, f"with the callback {CALLBACK} and"),
        ((503, b""), True, "Check the issuer's status"),
    ],
)
def test_the_issuers_first_answer_is_judged_and_not_followed(examine, answer, fails, said):
    with Loopback(lambda request: answer) as issuer:
        url = f"{issuer.url}/authorize?client_id=page"
        failed, report = examine(200, WORKING | {"sign_in_url": url})
    assert (failed, said in report) == (fails, True), report
    [request] = issuer.requests
    assert (request.path, request.headers["Authorization"]) == ("/authorize?client_id=page", None)
