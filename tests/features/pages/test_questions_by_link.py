"""A client that cannot be asked gets a link, and its repeat of the call gets the answer."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from browser import Browser, link_in
from coldcall.tooling.local.events import LambdaContext, queue_event
from support import LEGACY, REVISIONS, Endpoint, records

SEVEN = {"id": "7"}


@pytest.fixture
def server(with_page):
    return with_page("shop", "task_wait_seconds = 0")


@pytest.fixture
def ada(server):
    return Browser(server, server.issuer)


def module():
    return sys.modules["tools.main"]


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize("name", ["delete", "soft"])
def test_an_answer_serves_one_run(server, ada, capsys, revision, name):
    first = server.call(name, SEVEN, revision=revision)
    [audit] = records(capsys.readouterr().out)
    assert (audit["outcome"], audit["Errors"]) == ("input_required", 0)
    assert "Delete 7?" in ada.open(link_in(first)).text
    assert link_in(server.call(name, SEVEN, revision=revision)) == link_in(first)

    assert "Your answer is saved" in ada.submit().text
    assert server.call(name, SEVEN, revision=revision).text == "deleted"
    assert link_in(server.call(name, SEVEN, revision=revision)) != link_in(first)
    assert ("answered already" in ada.open(link_in(first)).text, module().runs) == (True, ["7"])


def test_a_call_that_is_repeated_after_its_run_is_not_told_to_go_on(server, ada):
    ada.answer(server.call("delete", SEVEN))
    assert server.call("delete", SEVEN).text == "deleted"
    for _ in range(2):
        again = server.call("delete", SEVEN).failure
        assert ("has been used" in again, "has not finished" in again) == (True, False)
    ada.answer(server.call("delete", SEVEN))
    assert (server.call("delete", SEVEN).text, module().runs) == ("deleted", ["7", "7"])


def test_repeats_that_arrive_at_once_share_one_link_and_one_run(server, ada):
    instances = [Endpoint(server.root, server.env, store=server.store) for _ in range(8)]

    def repeat(instance):
        instance.token = server.token
        return instance.call("delete", SEVEN)

    with ThreadPoolExecutor(8) as pool:
        first = list(pool.map(repeat, instances))
        assert len(set(map(link_in, first))) == 1
        ada.answer(first[0])
        assert sum("deleted" in reply.body for reply in pool.map(repeat, instances)) == 1


def test_an_answer_is_for_one_caller_and_one_set_of_arguments(with_page):
    server = with_page("shop", 'identity_claims = ["org"]')
    own = server.token
    Browser(server, server.issuer).answer(server.call("delete", SEVEN))
    assert link_in(server.call("delete", {"id": "8"}))
    for other in {"sub": "eve"}, {"client_id": "other"}, {"org": "b"}:
        server.token = server.issuer.token(**other)
        assert link_in(server.call("delete", SEVEN))
    server.token = own
    assert server.call("delete", SEVEN).text == "deleted"


def test_the_model_cannot_answer_by_itself(server, ada):
    ada.open(link_in(server.call("delete", SEVEN)))
    forged = {"inputResponses": {ada.page.values["coldcall.key"]: {"action": "accept"}}}
    assert link_in(server.call("delete", SEVEN, forged))


def test_a_link_and_its_answer_last_state_seconds(server, ada, advance):
    link = link_in(server.call("delete", SEVEN))
    advance(901)
    assert (ada.open(link).status, "expired" in ada.page.text) == (404, True)
    asked = server.call("delete", SEVEN)
    advance(800)
    ada.answer(asked)
    advance(800)
    assert server.call("delete", SEVEN).text == "deleted"
    ada.answer(server.call("delete", SEVEN))
    advance(901)
    assert link_in(server.call("delete", SEVEN))


def test_a_decline_reaches_the_tool(server, ada):
    assert "You declined" in ada.answer(server.call("book"), "decline").text
    assert server.call("book").value == ["decline", None]
    ada.answer(server.call("delete", SEVEN), "decline")
    assert "did not confirm" in server.call("delete", SEVEN).failure


def test_a_form_gives_each_field_its_type(server, ada):
    typed = {"day": "2030-01-31", "code": "OSL", "bags": " 0", "seat": "window", "insured": []}
    ada.answer(server.call("book"), **typed, meals=["tea", "soup"], back="2030-02-01T09:30")
    assert server.call("book").value[1] == typed | {
        "bags": 0,
        "insured": False,
        "meals": ["tea", "soup"],
        "back": "2030-02-01T09:30:00+00:00",
    }


@pytest.mark.parametrize(
    ("name", "wrong", "reason"),
    [
        ("bags", "9", "At most 3."),
        ("bags", '"><b>', "a whole number"),
        ("bags", "nan", "a whole number"),
        ("day", "31.1.", "such as 2030-01-31"),
        ("day", "", "needs an answer"),
        ("code", "osl", "Give 3 capital letters."),
    ],
)
def test_a_bad_value_shows_the_form_again_with_what_was_typed(server, ada, name, wrong, reason):
    asked, typed = server.call("book"), {"day": "2030-01-31", "code": "OSL", name: wrong}
    page = ada.answer(asked, **typed)
    assert (page.status, reason in page.text, page.all("b")) == (422, True, [])
    assert typed.items() <= page.values.items()
    assert link_in(server.call("book")) == link_in(asked)


def test_a_value_that_only_the_function_can_refuse_is_asked_for_again(server, ada):
    ada.answer(server.call("book"), day="2030-01-31", code="XXX")
    page = ada.open(link_in(server.call("book")))
    assert ("no such airport" in page.text, page.values["code"]) == (True, "XXX")
    ada.submit(code="OSL")
    assert server.call("book").value[1]["day"] == "2030-01-31"


def test_gathered_questions_share_a_link_and_later_rounds_keep_earlier_answers(server, ada):
    asked = server.call("interview")
    stale = ada.open(link_in(asked))
    assert "Question 2 of 2" in ada.submit(value="Ada").text
    ada.page = stale
    assert "Age?" in ada.submit(value="99").text
    assert link_in(server.call("interview")) == link_in(asked)
    ada.submit(value="36")

    second = server.call("interview")
    assert link_in(server.call("interview")) == link_in(second)
    assert ada.open(link_in(second)).all("a")[0]["href"] == "https://pay.example/1"
    ada.submit()
    assert server.call("interview").value == ["Ada", 36, "accept"]


def test_an_answer_from_the_page_cannot_be_sent_again_inside_sealed_state(server, ada):
    roots = {"capabilities": {"roots": {}}}
    ada.answer(server.call("then_roots", **roots))
    asked = server.call("then_roots", **roots).result
    responses = {key: {"roots": []} for key in asked["inputRequests"]}
    extra = {"requestState": asked["requestState"], "inputResponses": responses}
    assert server.call("then_roots", {}, extra, **roots).value == 0
    assert "has been used" in server.call("then_roots", {}, extra, **roots).error["message"]


def test_a_function_words_the_confirmation_or_skips_it(server, ada):
    assert server.call("refund", {"order": "0"}).text == "refunded"
    outdated = server.call("refund", {"order": "7"})
    module().prices["7"] = 43
    assert "Refund 43.00 to ada?" in ada.open(link_in(server.call("refund", {"order": "7"}))).text
    ada.submit()
    assert ada.open(link_in(outdated)).status == 404

    module().prices["7"] = 99
    assert "Refund 99.00" in ada.open(link_in(server.call("refund", {"order": "7"}))).text
    ada.submit()
    assert server.call("refund", {"order": "7"}).text == "refunded"
    assert "unexpected error" in server.call("broken").failure


def test_a_client_that_can_be_asked_gets_no_link(server):
    asked = server.call("refund", {"order": "7"}, capabilities={"elicitation": {}}).result
    [question] = asked["inputRequests"].values()
    assert question["params"]["message"] == "Refund 42.00 to ada?"


def test_a_background_tool_asks_before_its_task_and_in_the_middle_of_it(server, ada):
    def call(name, **arguments):
        return server.call(name, arguments, revision=LEGACY[1])

    def work():
        server.application.handle(queue_event("m", server.store.receive(60)[1]), LambdaContext(30))

    ada.answer(call("export"))
    handle = {"task_id": re.search(r'task_id "(\w+)"', call("export").text)[1], "action": "read"}
    work()
    assert "export" in ada.open(link_in(call("background_task", **handle))).text
    ada.submit(value="csv")
    call("background_task", **handle)
    work()
    assert call("background_task", **handle).text == "csv"


def test_a_value_that_the_worker_refuses_is_shown_again_with_its_reason(server, ada):
    def work_and_read():
        server.application.handle(queue_event("m", server.store.receive(60)[1]), LambdaContext(30))
        return server.call("background_task", handle | {"action": "read"})

    handle = {"task_id": server.call("book_later").value["task_id"]}
    assert ada.answer(work_and_read(), day="2030-01-31", code="x").status == 422
    ada.submit(code="XXX")
    server.seconds = 2.5  # The other action waits for as long as it can.
    assert "still running" in server.call("background_task", handle).text
    page = ada.open(link_in(work_and_read()))
    assert ("no such airport" in page.text, page.values["code"]) == (True, "XXX")


def test_a_url_that_looks_like_ours_still_needs_a_person(server):
    lookalike = {"url": "https://mcp.example.com/pages/x"}
    assert link_in(server.call("visit", lookalike)) == link_in(server.call("visit", lookalike))


def test_a_machine_gets_no_link(server):
    server.token = server.issuer.token(sub=None)
    assert "First ask the user" in server.call("soft", SEVEN).failure


def test_a_prompt_gives_its_link_in_an_error(server, ada):
    ada.open(server.rpc("prompts/get", {"name": "letter"}).error["data"]["coldcall/link"])
    ada.submit(value="Bob")
    assert "Bob" in server.rpc("prompts/get", {"name": "letter"}).body


def test_with_the_setting_off_such_a_client_is_refused(with_page):
    server = with_page("shop", "ask_by_link = false")
    assert server.call("delete", SEVEN).code == (400, -32021)


def test_a_page_that_cannot_sign_anybody_in_gives_no_links_and_says_why(with_page):
    server = with_page("shop", PAGE_CLIENT_ID="")
    assert "coldcall doctor" in server.call("delete", SEVEN).error["message"]
    assert "First ask the user" in server.call("soft", SEVEN).failure
    about = server.send("GET", "/pages/callback", {"Accept": "application/json"}, "").json
    assert "PageClientId" in about["problem"]


def test_a_decline_that_comes_after_an_approval_is_told_that_it_is_too_late(server, ada):
    other_tab = Browser(server, server.issuer)
    other_tab.open(link_in(server.call("delete", SEVEN)))
    ada.answer(server.call("delete", SEVEN))
    assert "The decline came too late" in other_tab.submit("decline").text
