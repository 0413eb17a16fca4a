"""The page loses nothing that was typed, and says what is true."""

from urllib.parse import urlencode

import pytest

from browser import Browser, link_in
from coldcall.tooling.local.events import LambdaContext, queue_event

TRIP = {"day": "2030-01-31", "code": "OSL"}


@pytest.fixture
def server(with_page):
    return with_page("shop", "task_wait_seconds = 0\nstate_seconds = 3600")


@pytest.fixture
def ada(server):
    return Browser(server, server.issuer)


def letter(server):
    return server.rpc("prompts/get", {"name": "letter"})


def test_a_form_can_be_sent_after_the_session_that_showed_it(server, ada, advance):
    ada.open(link_in(server.call("book")))
    advance(1000)
    assert ada.submit(**TRIP | {"code": "x"}).values["code"] == "x"
    assert "saved" in ada.submit(**TRIP).text
    assert server.call("book").value[1]["code"] == "OSL"


def test_an_ended_session_opens_no_other_link(server, ada, advance):
    shown = ada.open(link_in(server.call("delete", {"id": "1"}))).values
    other = link_in(server.call("delete", {"id": "secret"}))
    advance(1000)
    reply = ada.request("POST", other, urlencode({"coldcall.proof": shown["coldcall.proof"]}))
    assert (reply.status, "secret" in reply.body) == (403, False)
    assert link_in(server.call("delete", {"id": "secret"})) == other


@pytest.mark.parametrize(("mishap", "status"), [("cookie", 403), ("expiry", 404), ("tab", 200)])
def test_what_cannot_be_saved_is_given_back(server, ada, advance, mishap, status):
    asked = server.call("book")
    ada.open(link_in(asked))
    if mishap == "cookie":
        ada.cookie = ""
    elif mishap == "expiry":
        advance(3601)
    else:
        Browser(server, server.issuer).answer(asked, **TRIP)
        server.call("book")
    page = ada.submit(**TRIP | {"code": "<b>mine"})
    assert (page.status, "<b>mine" in page.text) == (status, True)


@pytest.mark.parametrize(("action", "words"), [("accept", "went ahead"), ("decline", "declined")])
def test_an_answered_link_says_which_answer_stands(server, ada, action, words):
    asked = server.call("delete", {"id": "1"})
    ada.answer(asked, action)
    assert f"You {words}. Go back" in ada.open(link_in(asked)).text
    server.call("delete", {"id": "1"})
    assert f"You {words}. Your chat has had" in ada.open(link_in(asked)).text


def test_the_link_of_a_cancelled_task_says_so(server, ada):
    handle = {"task_id": server.call("book_later").value["task_id"]}
    server.application.handle(queue_event("m", server.store.receive(60)[1]), LambdaContext(30))
    link = link_in(server.call("background_task", handle | {"action": "read"}))
    ada.open(link)
    server.call("background_task", handle | {"action": "cancel"})
    assert "was cancelled" in ada.submit(**TRIP).text
    assert "was cancelled" in ada.open(link).text


def test_a_long_answer_is_taken_or_the_limit_is_named(server, ada):
    form = ada.open(letter(server).error["data"]["coldcall/link"])
    assert "350,000 bytes" in ada.submit(value="字" * 120_000).text
    ada.page = form
    page = ada.submit(value="a" * 360_000)
    assert ("350,000 bytes" in page.text, len(page.values["value"])) == (True, 360_000)
    ada.submit(value="字" * 12_000)
    assert "字" * 12_000 in letter(server).body
