"""A tool acts as its user at another service."""

import base64
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from answers import retry
from browser import Browser, Provider, link_in
from coldcall.features.connections.oauth import OAuthClient
from coldcall.testing import Client
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore
from support import LEGACY, Endpoint, problems

URLS = {"capabilities": {"elicitation": {"url": {}}}}


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("coldcall.features.connections.accounts.SIGN_IN_SECONDS", 0)
    with Provider() as provider:
        os.environ["PROVIDER"] = provider.url
        yield provider


@pytest.fixture
def deploy(with_page, provider):
    def deploy(settings="", **env):
        server = with_page("tracker", settings, **{"SECRET_TRACKER_APP": "hush"} | env)
        server.browser = lambda **who: Browser(server, server.issuer, provider, **who)
        return server

    return deploy


@pytest.fixture
def server(deploy):
    server = deploy()
    assert "is connected" in server.browser().answer(server.call("token")).text
    return server


def test_a_user_connects_by_link_whatever_the_setting_says(server, provider, tmp_path, capsys):
    assert server.call("token").text == "access-ada-0"
    assert (provider.asked["scope"], provider.asked["access_type"]) == ("read write", "offline")
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("*/store.sqlite"))
    assert not re.search(rb"access-ada|refresh-|hush", stored + capsys.readouterr().out.encode())


def test_a_client_that_opens_urls_is_asked_until_the_user_has_connected(deploy):
    server, extra = deploy(), {}
    for _ in range(2):
        asked = server.call("token", {}, extra, **URLS).result
        [(key, question)] = asked["inputRequests"].items()
        extra = {
            "requestState": asked["requestState"],
            "inputResponses": {key: {"action": "accept"}},
        }
    declined = retry(server.call("token", {}, **URLS).result, {"action": "decline"})
    assert "chose not to" in server.call("token", {}, declined, **URLS).failure
    browser = server.browser()
    browser.open(question["params"]["url"])
    browser.submit()
    assert server.call("token", {}, extra, **URLS).text == "access-ada-0"


def test_a_repeat_gives_the_same_link_and_a_decline_reaches_the_tool(deploy):
    server = deploy()
    assert len({link_in(server.call("token")) for _ in range(3)}) == 1
    server.browser().answer(server.call("token"), "decline")
    assert "chose not to" in server.call("token").failure
    assert link_in(server.call("token"))


def test_a_confirmation_is_not_lost_while_the_user_connects(deploy):
    server = deploy()
    browser = server.browser()
    browser.answer(server.call("careful"))
    server.call("careful")
    browser.answer(server.call("careful"))
    assert server.call("careful").text == "access-ada-0"
    assert "Sure?" in browser.open(link_in(server.call("careful"))).text


def test_a_background_tool_has_its_user_connect(deploy):
    server = deploy("task_wait_seconds = 0")

    def work_and_read():
        server.application.handle(queue_event("m", server.store.receive(60)[1]), LambdaContext(30))
        return server.call("background_task", handle, revision=LEGACY[0])

    handle = {"task_id": server.call("job").value["task_id"], "action": "read"}
    server.browser().answer(work_and_read())
    server.call("background_task", handle, revision=LEGACY[0])
    assert work_and_read().text == "access-ada-0"


def test_tokens_are_for_one_user_through_any_client(deploy):
    server = deploy('identity_claims = ["org"]\nallow_anonymous = true')
    server.browser().answer(server.call("token"))
    for other in {"sub": "eve"}, {"org": "b"}:
        server.token = server.issuer.token(**other)
        assert link_in(server.call("token"))
    server.token = None
    assert "signed in" in server.call("token").failure
    server.token = server.issuer.token(client_id="another")
    assert server.call("token").text == "access-ada-0"
    server.call("disconnect")
    assert link_in(server.call("token"))


def test_a_link_that_somebody_else_opens_connects_nobody(deploy, provider):
    server = deploy()
    link, ada, bob = link_in(server.call("token")), server.browser(), server.browser(user="bob")
    assert bob.open(link).status == 403
    ada.open(link)
    # Ada sends Bob straight to the service, or hands him the way back.
    callback = provider.agree(ada.post().headers["location"], {"sub": "bob"})
    assert bob.open(callback).status == 400
    assert link_in(server.call("token")) == link
    server.token = server.issuer.token(sub="bob")
    assert link_in(server.call("token"))


def test_a_service_cannot_be_handed_a_code_of_our_issuers(deploy, provider):
    server = deploy()
    ada = server.browser()
    ada.open(link_in(server.call("token")))
    sent = ada.post().headers["location"]
    assert "callback%2Ftracker" in sent
    callback = server.issuer.agree(sent.replace("callback%2Ftracker", "callback"), {"sub": "ada"})
    assert (ada.open(callback).status, provider.requests) == (400, [])


def test_no_refresh_begins_without_the_time_to_store_its_answer(server, provider, advance):
    advance(3600)
    server.seconds = 1.5
    assert "Too little time" in server.call("token").failure
    server.seconds = 30
    assert (server.call("token").text, provider.refreshes) == ("access-ada-1", 1)


def test_slack_is_sent_no_pkce():
    urls = [
        OAuthClient(f"https://{host}/a", f"https://{host}/t", "ours").sign_in_url(
            "cb", "s", "v" * 43
        )
        for host in ("slack.com", "github.com")
    ]
    assert ["code_challenge" in url for url in urls] == [False, True]


def test_tokens_outlive_a_redeploy_with_a_new_state_key_but_not_a_wider_scope(server, deploy):
    assert deploy(STATE_KEY="rotated").call("token").text == "access-ada-0"
    os.environ["SCOPES"] = "read admin"
    assert link_in(deploy().call("token"))


def test_instances_that_need_a_refresh_at_once_make_one(server, provider, advance, tmp_path):
    parts = {"store": server.store, "data": LocalStore(tmp_path / "data")}
    instances = [Endpoint(server.root, server.env, **parts) for _ in range(8)]
    reply = provider.reply
    provider.reply = lambda *request: time.sleep(0.3) or reply(*request)

    def call(instance):
        instance.token = server.token
        return instance.call("token").text

    for turn in 1, 2:
        advance(3600)
        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(call, instances)) == {f"access-ada-{turn}"}
    assert provider.refreshes == 2


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": "invalid_grant"}),
        (200, b"error=bad_refresh_token"),
        (200, {"ok": False, "error": "invalid_refresh_token"}),
        (403, {"error": "unauthorized_client"}),
    ],
)
def test_a_refused_refresh_asks_the_user_to_connect_again(server, provider, advance, refusal):
    advance(3600)
    provider.reply = lambda *request: refusal
    asked = server.call("token")
    del provider.reply
    server.browser().answer(asked)
    assert server.call("token").text == "access-ada-0"


@pytest.mark.parametrize(
    "failure",
    [
        (503, b"<html>"),
        (429, {"error": "anything"}),
        (200, {"ok": False, "error": "internal_error"}),
        (200, {}),
        (403, {"error": "rate_limit_exceeded"}),
        (401, {"error": "invalid_client"}),
    ],
)
def test_a_provider_that_fails_loses_nothing(server, provider, advance, failure):
    provider.reply = lambda *request: failure
    advance(3580)
    assert server.call("token").text == "access-ada-0"
    advance(30)
    assert "still connected" in server.call("token").failure
    del provider.reply
    assert server.call("token").text == "access-ada-1"


def github(request, form, status, body):
    return status, urlencode(
        {"access_token": body["access_token"], "token_type": "bearer"}
    ).encode()


def slack(request, form, status, body):
    return status, {"ok": True, "access_token": "the-bots", "authed_user": body}


@pytest.mark.parametrize("quirk", [github, slack])
def test_a_providers_own_way_of_replying_is_read(deploy, provider, quirk):
    reply = provider.reply
    provider.reply = lambda *request: quirk(*request, *reply(*request))
    server = deploy()
    server.browser().answer(server.call("token"))
    assert server.call("token").text == "access-ada-0"


def test_a_refresh_token_that_is_not_replaced_is_kept(server, provider, advance):
    used = []
    provider.reply = lambda _, form: (
        used.append(form["refresh_token"]) or (200, {"access_token": "new", "expires_in": "3599"})
    )
    for _ in range(2):
        advance(3600)
        assert server.call("token").text == "new"
    assert used == [*provider.refresh_tokens] * 2


def test_the_secret_goes_by_basic_to_a_provider_that_wants_it_so(deploy, provider):
    reply, basic = provider.reply, f"Basic {base64.b64encode(b'ours:hush').decode()}"
    provider.reply = lambda request, form: (
        reply(request, form) if request.headers["Authorization"] == basic else (401, {})
    )
    server = deploy()
    server.browser().answer(server.call("token"))
    assert server.call("token").text == "access-ada-0"


def test_a_route_sends_the_users_token_and_renews_one_that_is_refused(server, provider):
    respond, revoked = provider.respond, set()

    def with_issues(request):
        if request.path != "/issues":
            return respond(request)
        bearer = request.headers["Authorization"].upper()  # As it is, the reply would mask it.
        return (401 if bearer in revoked else 200), [bearer]

    provider.respond = with_issues
    revoked.update(server.call("get_issues").value)
    assert server.call("get_issues").value == ["BEARER ACCESS-ADA-1"]
    server.token = server.issuer.token(sub="eve")
    assert link_in(server.call("get_issues"))


def test_the_test_client_supplies_a_token(project, provider):
    client = Client(project("tracker"), connections={"tracker": "given"})
    assert client.call("token").text == client.call("job").text == "given"
    client.call("disconnect")
    assert "has not connected tracker" in client.call("token").text


def test_mistakes_are_named_with_their_lines(project):
    found = "\n".join(problems(project("mistaken")))
    for words in "its name", "authorize_url", "token_url", "client_id", "scopes must be a list":
        assert re.search(f"main.py:3: error: .*{words}", found)
    assert re.search("main.py:5: error: .*another connection", found)
    assert re.search("main.py:8: error: .*takes 'amount'", found)


def away(server):
    """A browser at the provider, and the address that it was sent to."""
    browser = server.browser()
    browser.open(link_in(server.call("token")))
    return browser, browser.post().headers["location"]


def test_consent_counts_after_the_pages_session_has_ended(deploy, provider, advance):
    server = deploy()
    browser, url = away(server)
    advance(2000)
    callback = provider.agree(url, {"sub": "ada"})
    for _reload in range(2):
        assert "Your account is connected" in browser.open(callback).text
    assert server.call("token").text == "access-ada-0"


@pytest.mark.parametrize("after_all", [False, True])
def test_consent_that_is_refused_reaches_the_call(deploy, provider, after_all):
    server = deploy()
    browser, url = away(server)
    callback = provider.agree(url, {}).replace("code=", "error=access_denied&unused=")
    assert "was not connected" in browser.open(callback).text
    if after_all:
        browser.submit()
        assert server.call("token").text == "access-ada-0"
    else:
        assert "chose not to" in server.call("token").failure
