"""Public and protected tools on one URL."""

import pytest

from logins import App

OPEN = "allow_anonymous = true"


def test_a_stranger_sees_the_tools_that_need_only_a_sign_in(start):
    tools = start(OPEN).tools()
    assert tools.keys() >= {"opening_hours", "whoami"} and not tools.keys() & {"read", "write"}
    signed_in = {"type": "oauth2", "scopes": []}
    assert tools["opening_hours"]["securitySchemes"] == [{"type": "noauth"}, signed_in]
    assert tools["whoami"]["securitySchemes"] == [signed_in]
    assert tools["whoami"]["_meta"]["securitySchemes"] == [signed_in]
    assert list(start(OPEN, REQUIRED_GROUPS="staff").tools()) == ["opening_hours"]


def test_claude_is_challenged_by_a_401(start):
    reply = start(OPEN).call("whoami")
    assert reply.status == 401 and "resource_metadata=" in reply.headers["www-authenticate"]


@pytest.mark.parametrize(
    "sign", [{"meta": {"openai/locale": "en"}}, {"headers": {"User-Agent": "openai-mcp/1.0.0"}}]
)
def test_chatgpt_is_challenged_in_the_result(start, sign):
    reply = start(OPEN).call("whoami", **sign)
    [challenge] = reply.result["_meta"]["mcp/www_authenticate"]
    assert reply.status == 200 and "Sign in" in reply.failure
    assert all(
        f"{name}=" in challenge for name in ("resource_metadata", "error", "error_description")
    )


def test_a_challenge_for_one_more_scope_keeps_those_that_are_held(server, provider):
    provider.people["ada"] = {"groups": ["staff"]}
    reply = App(server, provider).sign_in(scope="read").call("write")
    assert reply.status == 403 and 'scope="read write"' in reply.headers["www-authenticate"]
