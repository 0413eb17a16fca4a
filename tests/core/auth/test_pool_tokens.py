"""Cognito gives a person's token an audience only if their client sent `resource`."""

import pytest

from servers import URL

PERSON = {"aud": None, "token_use": "access", "username": "ada", "scope": f"openid {URL}/use"}


@pytest.fixture
def who(serve, issuer):
    def who(claims, **env):
        usual = {"SCOPE_PREFIX": f"{URL}/", "MACHINE_CLIENTS": "robot", "MACHINE_GROUPS": "bots"}
        env = {f"COLDCALL_{name}": value for name, value in (usual | env).items()}
        server = serve("identity", env=issuer.env | env)
        server.token = issuer.token(**PERSON | claims)
        return server.call("who")

    return who


@pytest.mark.parametrize("client", ["app", "robot"])
def test_a_person_is_admitted_by_a_scope_under_the_url_with_only_their_own_groups(who, client):
    reply = who({"client_id": client, "cognito:groups": ["staff"]})
    assert reply.value == ["ada", client, ["use"], ["staff"]]


def test_only_a_listed_machine_is_admitted(who):
    assert who({"username": None, "sub": "robot", "client_id": "robot"}).value[3] == ["bots"]
    assert who({"username": None, "sub": "other", "client_id": "other"}).status == 401


@pytest.mark.parametrize(
    ("claims", "env"),
    [
        ({"scope": "openid use"}, {}),
        ({"scope": f"{URL}2/use"}, {}),
        ({"scope": f"{URL}/inner/use"}, {}),
        ({"aud": "https://other.example"}, {}),
        ({"token_use": "id"}, {}),
        ({"token_use": None}, {}),
        ({"scope": "api/use"}, {"SCOPE_PREFIX": "api/"}),
        ({}, {"SCOPE_PREFIX": ""}),
        ({}, {"AUDIENCE": "api://orders"}),
    ],
)
def test_a_token_that_may_be_meant_for_another_server_is_refused(who, claims, env):
    assert who(claims, **env).status == 401
