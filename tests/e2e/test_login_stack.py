"""The endpoint's own tokens on the emulator, which enforces IAM and runs several processes."""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

import toolchain
from logins import App, OpenId, refusal
from support import REPOSITORY, coldcall

RELEASE = "7ffdf00"
RACERS = 6


@pytest.fixture(scope="module")
def provider():
    with OpenId() as running:
        yield running


@pytest.fixture(scope="module")
def deploy(aws, built, provider):
    login = {"LoginIssuer": provider.url, "LoginClientId": "app", "AllowedEmails": "@example.com"}
    aws.client("secretsmanager").create_secret(Name="login/tools/login", SecretString="s3cret")
    return lambda **more: aws.deploy(built, "login", Auth="login", **login, **more)


@pytest.fixture(scope="module")
def server(deploy):
    return deploy()


@pytest.fixture
def app(server, provider):
    return App(server, provider, url=server.outputs["McpUrl"])


def race(step):
    with ThreadPoolExecutor(RACERS) as threads:
        return list(threads.map(lambda _: step(), range(RACERS)))


def test_of_those_who_race_with_a_code_one_wins(app, provider):
    for _ in range(3):
        code = app.code()
        replies = race(lambda code=code: app.redeem(code))
        assert sorted(map(refusal, replies)) == [
            (200, None),
            *[(400, "invalid_grant")] * (RACERS - 1),
        ]
    assert any(b"client_secret=s3cret" in request.body for request in provider.requests)


def test_all_who_race_with_a_refresh_token_get_one_successor(app):
    app.sign_in()
    for _ in range(4):
        token = app.tokens["refresh_token"]
        replies = race(lambda token=token: app.refresh(token))
        assert [reply.status for reply in replies] == [200] * RACERS, [r.body for r in replies]
        assert len({reply.json["refresh_token"] for reply in replies}) == 1
    assert app.call("describe", {"size": 1}).text == "Hello, 1 Byte"


def test_the_owners_commands(aws, built, server, provider, app):
    def run(*words):
        env = os.environ | {"AWS_ENDPOINT_URL": aws.url}
        return coldcall(built, *words, "--stack", "login", env=env, check=True).stdout

    id, secret = re.findall(r"Client \w+: (\S+)", run("clients", "add", "nightly"))
    script = App(server, provider, id)
    script.tokens = script.send(grant_type="client_credentials", client_secret=secret).json
    assert script.call("describe", {"size": 1}).status == 200 and id in run("clients", "list")
    app.sign_in("bo")
    assert "Ended 1 sign-in" in run("users", "sign-out", "bo")
    assert refusal(app.refresh()) == (400, "invalid_grant")
    assert server.outputs["PageCallbackUrl"] in run("connect")


def test_a_new_signing_key_signs_nobody_out(aws, deploy, server, app):
    app.sign_in()
    secret = {"SecretId": server.outputs["SigningSecretId"], "SecretString": os.urandom(32).hex()}
    aws.client("secretsmanager").put_secret_value(**secret)
    deploy(SigningKeyRevision="2")
    assert len(server.get("/.well-known/jwks.json").json["keys"]) == 2
    assert app.call("describe", {"size": 1}).status == app.refresh().status == 200
    assert app.call("describe", {"size": 1}).status == 200


def test_a_stack_of_the_last_release_keeps_its_users_and_their_data(
    aws, built, for_ministack, cognito_template, pools_login, tmp_path
):
    toolchain.run("git", "archive", "--output", tmp_path / "old.tar", RELEASE, cwd=REPOSITORY)
    (old := tmp_path / "old").mkdir()
    toolchain.run("tar", "-xf", tmp_path / "old.tar", cwd=old)
    shutil.copy(built / "tools/keeper.py", old / "tools")
    toolchain.sam(old, "build")
    server = aws.deploy(old, "upgraded", "-t", for_ministack(old), Auth="cognito")
    before, cognito = server.outputs, aws.client("cognito-idp")
    user = {"UserPoolId": before["UserPoolId"], "Username": "ada@example.com"}
    cognito.admin_create_user(**user, MessageAction="SUPPRESS")
    server.token = pools_login.token(aud=before["McpUrl"], token_use="access")
    assert server.call("append", {"key": "list", "item": 1}).value == {"value": [1]}

    server = aws.deploy(built, "upgraded", "-t", cognito_template, Auth="cognito")
    for name in "McpUrl", "UserPoolId", "ClientId", "DataTableName", "DataSecretId":
        assert server.outputs[name] == before[name]
    assert cognito.admin_get_user(**user)["Enabled"]
    app = App(server, pools_login, before["ClientId"], url=before["McpUrl"]).sign_in()
    assert app.call("append", {"key": "list", "item": 2}).value == {"value": [1, 2]}
