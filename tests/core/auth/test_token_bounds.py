"""The edges of a token: how it is sent, what its claims may do, and how many are remembered."""

import time
from unittest.mock import Mock

import jwt
import pytest

from coldcall.core.auth.tokens import MAX_REMEMBERED


def test_the_oldest_token_is_forgotten_once_too_many_are_remembered(serve, issuer, monkeypatch):
    server, decode = serve("identity", env=issuer.env), Mock(wraps=jwt.decode)
    monkeypatch.setattr(jwt, "decode", decode)

    def is_checked(token):
        decode.reset_mock()
        server.token = token
        assert server.call("who").status == 200
        return decode.called

    tokens = [issuer.token(sub=str(number)) for number in range(MAX_REMEMBERED + 1)]
    assert all(map(is_checked, tokens))
    assert [is_checked(tokens[1]), is_checked(tokens[0])] == [False, True]


@pytest.mark.parametrize(("claim", "offset"), [("exp", -15), ("nbf", 30)])
def test_a_clock_that_is_well_off_is_refused(serve, issuer, claim, offset):
    server = serve("identity", env=issuer.env)
    server.token = issuer.token(**{claim: int(time.time()) + offset})
    assert server.call("who").status == 401


@pytest.mark.parametrize("claim", ["at_hash", "c_hash"])
def test_a_hash_of_another_credential_marks_an_id_token(serve, issuer, claim):
    server = serve("identity", env=issuer.env)
    server.token = issuer.token(**{claim: "x"})
    assert "not an access token" in server.call("who").body


def test_the_type_may_be_a_whole_media_type(serve, issuer):
    server = serve("identity", env=issuer.env)
    server.token = issuer.token(header={"typ": "application/at+jwt"})
    assert server.call("who").status == 200


def test_a_token_without_a_subject_is_its_clients(serve, issuer):
    server = serve("identity", env=issuer.env)
    server.token = issuer.token(sub=None, client_id=7, azp="app")
    assert server.call("who").value[:2] == ["app", "app"]


def test_a_token_with_an_audience_is_never_taken_for_a_machines(serve, issuer):
    machines = {"COLDCALL_MACHINE_CLIENTS": "robot", "COLDCALL_MACHINE_GROUPS": "bots"}
    server = serve("identity", env=issuer.env | machines)
    server.token = issuer.token()
    assert server.call("who").value == ["ada", "app", [], []]
    server.token = issuer.token(client_id="robot", aud="https://other.example", scope="read")
    assert server.call("who").status == 401


def test_entra_may_leave_the_prefix_out_of_scp_alone(serve, issuer):
    issuer.metadata["issuer"] += "/tenant/v2.0"
    env = {"ISSUER": issuer.metadata["issuer"], "JWKS_URL": issuer.url + "/keys"}
    env |= {"SCOPE_PREFIX": "api/"}
    server = serve("identity", env=issuer.env | {f"COLDCALL_{k}": env[k] for k in env})
    server.token = issuer.token(tid="tenant", scp="read", scope="write")
    assert server.call("who").value[2] == ["read"]


@pytest.mark.parametrize(
    ("header", "status"),
    [("Bearer key", 200), ("Basic key", 401), ("Bearer key more", 401), ("Bearer keys", 401)],
)
def test_the_header_is_one_whole_bearer_token(serve, header, status):
    server = serve("rules", env={"COLDCALL_AUTH": "key", "COLDCALL_KEY": "key"})
    assert server.call("plain", headers={"Authorization": header}).status == status


def test_a_key_that_is_not_text_is_refused_as_any_wrong_key_is(serve):
    server = serve("rules", env={"COLDCALL_AUTH": "key", "COLDCALL_KEY": "key"})
    server.token = "\ud800"
    assert server.call("plain").status == 401


def test_a_server_with_a_key_can_allow_anonymous_callers(serve):
    env = {"COLDCALL_AUTH": "key", "COLDCALL_KEY": "key"}
    server = serve("rules", "allow_anonymous = true", env=env)
    assert [server.call(name).status for name in ("public", "plain")] == [200, 401]


def test_without_the_setting_an_anonymous_tool_needs_the_required_groups(serve, issuer):
    server = serve("rules", env=issuer.env | {"COLDCALL_REQUIRED_GROUPS": "staff"})
    server.token = issuer.token()
    assert server.call("public").code == (200, -32602)


def test_a_challenge_keeps_its_description_inside_the_quotes(serve, issuer):
    server = serve("rules", env=issuer.env | {"COLDCALL_AUDIENCE": 'a"b\\é'})
    server.token = issuer.token()
    assert server.call("plain").headers["www-authenticate"].endswith('is not a?b??."')
