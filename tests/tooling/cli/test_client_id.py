"""`--client-id` signs in by browser, as a client that the issuer knows already."""

import os
import sys
from urllib.parse import parse_qsl, urlsplit

from browser import Provider
from support import REPOSITORY, dev_server, outcome_of


class AgreeingProvider(Provider):
    jwt = True

    def respond(self, request):
        if urlsplit(request.path).path != "/authorize":
            return super().respond(request)
        resource = dict(parse_qsl(urlsplit(request.path).query))["resource"]
        return 303, b"", {"Location": self.agree(request.path, {"sub": "ada", "aud": resource})}


def test_it_comes_back_to_a_callback_that_the_manual_names(project, tmp_path):
    browser, visit = tmp_path / "browser", REPOSITORY / "tests/e2e/browser.py"
    browser.write_text(f'#!/bin/sh\n"{sys.executable}" "{visit}" "$1" &\n')
    browser.chmod(0o755)
    with (
        AgreeingProvider() as issuer,
        dev_server(project(), tmp_path / "log", env={"COLDCALL_ISSUER": issuer.url}) as server,
    ):
        words = "list", "--url", server.url, "--client-id", "abc"
        env = os.environ | {"BROWSER": str(browser)}
        status, _, errors = outcome_of(tmp_path, *words, env=env, timeout=60)
    assert (status, issuer.asked["client_id"]) == (0, "abc"), errors
    assert issuer.asked["redirect_uri"] == "http://localhost:8787/callback"
