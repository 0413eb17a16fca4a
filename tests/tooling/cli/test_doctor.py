"""`coldcall doctor`, against servers that are broken on purpose."""

import time

import pytest

from coldcall.tooling.cli.doctor import Visit
from servers import Loopback
from support import Endpoint


@pytest.fixture
def examine(project, issuer, capsys):
    """`tamper(request, reply)` stands for whatever is in front of the function."""

    def examine(tamper=lambda request, reply: None, env=None, path="/mcp", **claims):
        def gateway(request):
            reply = server.send(request.method, request.path, dict(request.headers), request.body)
            return tamper(request, reply) or (reply.status, reply.body.encode(), reply.headers)

        with Loopback(gateway) as front:
            url = front.url + "/mcp"
            root = project("patient")
            server = Endpoint(root, issuer.env | {"COLDCALL_URL": url} | (env or {}))
            visit = Visit(front.url + path, issuer.token(**{"aud": url} | claims))
            visit.walk()
        lines = [line for line in capsys.readouterr().out.splitlines() if not line.startswith("{")]
        return visit.report.failed, "\n".join(lines)

    return examine


def test_a_healthy_server_passes_every_step(examine):
    failed, report = examine()
    assert not failed
    for step in (
        "WWW-Authenticate",
        "resource/mcp is served",
        "S256",
        "1 signing",
        "2026-07-28",
        "initialize",
    ):
        assert any(line.startswith("ok") and step in line for line in report.splitlines())


def test_a_server_that_cannot_tell_a_machines_token_from_anothers_says_how_to(examine):
    env, machine = {"COLDCALL_MACHINE_CLIENTS": "app"}, {"aud": None, "scope": "use"}
    failed, report = examine(env=env, **machine)
    assert (failed, "set BaseScope" in report) == (True, True)
    failed, report = examine(env=env | {"COLDCALL_BASE_SCOPE": "use"}, **machine)
    assert (failed, "set BaseScope" in report) == (False, False)


def renamed(request, reply):
    return reply.status, reply.body.encode(), {"x-amzn-Remapped-WWW-Authenticate": "Bearer"}


@pytest.mark.parametrize(
    ("broken", "fails", "said"),
    [
        ({"tamper": renamed}, False, "renames WWW-Authenticate"),
        (
            {"tamper": lambda r, _: "well-known" in r.path and (403, {})},
            True,
            "Route /.well-known/",
        ),
        ({"tamper": lambda r, _: (308, b"", {"Location": "/mcp/"})}, True, "Use /mcp/"),
        ({"tamper": lambda r, _: (200, b"<html>")}, True, "No MCP endpoint answers"),
        ({"tamper": lambda r, _: b'"initialize"' in r.body and (400, {})}, True, "use initialize"),
        ({"path": "/wrong"}, True, "The MCP endpoint is at /mcp"),
        ({"env": {"COLDCALL_ISSUER": ""}}, True, "needs COLDCALL_ISSUER"),
        ({"env": {"COLDCALL_ISSUER": "http://127.0.0.1:9"}}, True, "cannot be reached"),
        ({"env": {"COLDCALL_URL": "http://127.0.0.1:9/mcp"}}, True, "not this URL"),
        ({"env": {"COLDCALL_REQUIRED_GROUPS": "staff"}}, False, "sees no tools"),
        ({"env": {"COLDCALL_AUTH": "none"}}, False, "answers without a token"),
        ({"env": {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "k"}}, True, "not this server's key"),
        ({"aud": "api://other"}, True, "Its aud is 'api://other'"),
        ({"aud": None}, True, "MachineClientIds"),
        ({"exp": int(time.time()) - 100}, True, "seconds ago"),
        ({"token_use": "id"}, True, "An ID token will not do"),
    ],
)
def test_each_fault_is_named_with_its_remedy(examine, broken, fails, said):
    failed, report = examine(**broken)
    assert (failed, said in report) == (fails, True), report


@pytest.mark.parametrize(
    ("metadata", "fails", "said"),
    [
        ({"code_challenge_methods_supported": None}, True, "AdvertiseS256=true"),
        ({"registration_endpoint": None}, False, "Give each one the ClientId"),
        ({"client_id_metadata_document_supported": True}, False, "does not list `none`"),
        ({"jwks_uri": "http://127.0.0.1:9/keys"}, True, "keys are not usable"),
        ({"issuer": "https://other.example"}, True, "names the issuer 'https://other.example'"),
    ],
)
def test_each_fault_of_the_issuer_is_named(examine, issuer, metadata, fails, said):
    issuer.metadata |= metadata
    failed, report = examine()
    assert (failed, said in report) == (fails, True), report
