"""Finding the key that checks a token, and how long keys and secrets are trusted."""

import time

import jwt
import pytest

from servers import private_key, public_jwk

DAY = 86_400
KEY_MODE = {"COLDCALL_AUTH": "key", "COLDCALL_KEY_SECRET_ID": "key"}


@pytest.fixture
def set_wall_clock(monkeypatch):
    """Move the wall clock alone, as a freeze or a correction does."""

    def move(seconds):
        wall = time.time
        monkeypatch.setattr(time, "time", lambda: wall() + seconds)

    return move


def status(server, token):
    return server.call("who", headers={"Authorization": f"Bearer {token}"}).status


def without_kid(issuer, key):
    claims = jwt.decode(issuer.token(), options={"verify_signature": False})
    return jwt.encode(claims, private_key(key), "RS256")


def test_a_token_that_names_no_key_is_tried_with_each(serve, issuer):
    issuer.keys.append(public_jwk("two"))
    server = serve("notes", env=issuer.env)
    assert status(server, without_kid(issuer, "two")) == 200
    issuer.keys.append(public_jwk("three"))
    assert status(server, without_kid(issuer, "three")) == 200
    assert status(server, without_kid(issuer, "unpublished")) == 401


def test_keys_that_share_a_name_are_each_tried(serve, issuer):
    issuer.keys.append(public_jwk("two") | {"kid": "one"})
    assert status(serve("notes", env=issuer.env), issuer.token(signer=private_key("two"))) == 200


def test_an_unknown_key_gets_503_while_the_issuer_fails(serve, issuer, advance):
    server = serve("notes", env=issuer.env)
    assert status(server, issuer.token()) == 200
    issuer.fault = "error"
    assert [status(server, issuer.token("two")) for _ in range(3)] == [503] * 3
    assert status(server, issuer.token(sub="sam")) == 200
    assert status(server, issuer.token(signer=private_key("two"))) == 401
    assert status(server, issuer.token("two", algorithm="none")) == 401
    issuer.fault = None
    advance(11)
    assert status(server, issuer.token("two")) == 401


def test_an_unknown_fixed_key_gets_503_while_secrets_manager_fails(serve, secrets_manager):
    secrets_manager.put("key", "first")
    server = serve("notes", env=KEY_MODE)
    assert status(server, "first") == 200
    secrets_manager.fault = "wrong shape"
    assert [status(server, key) for key in ("second", "second", "first")] == [503, 503, 200]


def test_each_request_to_the_issuer_has_its_own_time(serve, issuer):
    respond = issuer.respond
    issuer.respond = lambda request: time.sleep(2.1) or respond(request)
    assert status(serve("notes", env=issuer.env), issuer.token()) == 200


def test_a_withdrawn_key_works_for_five_minutes_at_most(serve, issuer, advance):
    server, token = serve("notes", env=issuer.env), issuer.token(sub="late", exp=2**32)
    assert status(server, issuer.token()) == 200
    issuer.keys = [public_jwk("two")]
    advance(280)
    assert status(server, token) == 200
    advance(21)
    assert status(server, token) == 401


@pytest.mark.parametrize("step", [DAY, -DAY])
def test_the_issuers_keys_age_by_the_wall_clock(serve, issuer, set_wall_clock, step):
    server, token = serve("notes", env=issuer.env), issuer.token(exp=2**32)
    assert status(server, token) == 200
    issuer.keys = [public_jwk("two")]
    set_wall_clock(step)
    assert status(server, token) == 401
    assert status(server, issuer.token("two", exp=2**32)) == 200


def test_setting_the_clock_back_a_little_gives_a_key_no_longer(
    serve, issuer, advance, set_wall_clock
):
    server, token = serve("notes", env=issuer.env), issuer.token(exp=2**32)
    assert status(server, token) == 200
    issuer.keys = [public_jwk("two")]
    advance(301)
    set_wall_clock(-200)
    assert status(server, token) == 401


@pytest.mark.parametrize("step", [DAY, -DAY])
def test_the_stacks_keys_age_by_the_wall_clock(serve, secrets_manager, set_wall_clock, step):
    secrets_manager.put("key", "first")
    server = serve("notes", env=KEY_MODE)
    assert status(server, "first") == 200
    secrets_manager.put("key", "second", age=3 * DAY)
    set_wall_clock(step)
    assert status(server, "first") == 401


@pytest.mark.parametrize("step", [DAY, -DAY])
def test_a_tools_secrets_age_by_the_wall_clock(serve, secrets_manager, set_wall_clock, step):
    secrets_manager.put("s/password", "first")
    server = serve("notes", env={"COLDCALL_SECRETS_PREFIX": "s/"})
    assert server.call("password").text == "first"
    secrets_manager.put("s/password", "second")
    set_wall_clock(step)
    assert server.call("password").text == "second"


@pytest.mark.parametrize(("minutes", "works", "ended"), [("", 4, 11), ("120", 115, 126)])
def test_a_replaced_fixed_key_ends_within_minutes_unless_the_owner_asks(
    serve, secrets_manager, advance, minutes, works, ended
):
    secrets_manager.put("key", "first")
    server = serve("notes", env=KEY_MODE | {"COLDCALL_KEY_OVERLAP_MINUTES": minutes})
    secrets_manager.put("key", "second")
    advance(works * 60)
    assert [status(server, key) for key in ("first", "second")] == [200, 200]
    advance((ended - works) * 60)
    assert [status(server, key) for key in ("first", "second")] == [401, 200]
