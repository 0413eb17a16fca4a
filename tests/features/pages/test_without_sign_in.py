"""Where no issuer says who is at the page, a link alone is not enough."""

import re

import pytest

from browser import Browser, link_in
from support import LEGACY

SEVEN = {"id": "7"}
TRIP = {"day": "2030-01-31", "code": "FCO"}


def ticket_in(reply):
    return {"coldcall_ticket": re.search(r'coldcall_ticket="(\w+)"', reply.failure)[1]}


def test_an_answer_goes_only_to_the_call_that_holds_its_ticket(with_page):
    server = with_page("shop", AUTH="none")
    anns = server.call("book")
    Browser(server).answer(anns, **TRIP)
    for strangers in {}, {"coldcall_ticket": "guess"}:
        reply = server.call("book", strangers)
        assert link_in(reply) != link_in(anns)
        assert ticket_in(reply) not in (strangers, ticket_in(anns))
    assert server.call("book", ticket_in(anns)).value[1]["code"] == "FCO"


def test_only_a_caller_who_needs_a_ticket_is_shown_the_argument(with_page):
    def offered(server):
        tools = server.tools().items()
        return {name for name, tool in tools if "coldcall_ticket" in str(tool["inputSchema"])}

    assert {"book", "delete"} & offered(with_page("shop", AUTH="none")) == {"book"}
    assert offered(with_page("shop")) == set()


def test_a_prompt_which_cannot_bring_a_ticket_gets_no_link(with_page):
    reply = with_page("shop", AUTH="none").rpc("prompts/get", {"name": "letter"})
    assert reply.code == (400, -32021)


@pytest.mark.parametrize("revision", [LEGACY[0], "2026-07-28"])
def test_a_link_confirms_nothing_unless_the_author_allows_it(with_page, revision):
    server = with_page("shop", AUTH="none")
    assert '"anyone"' in server.call("delete", SEVEN, revision=revision).failure
    assert "confirmation=" in server.call("soft", SEVEN, revision=revision).failure

    server = with_page("shop", 'ask_by_link = "anyone"', AUTH="none")
    Browser(server).answer(asked := server.call("delete", SEVEN, revision=revision))
    assert server.call("delete", SEVEN | ticket_in(asked), revision=revision).text == "deleted"


def test_with_a_fixed_key_the_page_asks_for_it(with_page):
    server = with_page("shop", AUTH="key", KEY="open-sesame")
    server.token, browser = "open-sesame", Browser(server)
    link = link_in(server.call("delete", SEVEN))
    assert "Delete 7" not in browser.open(link).text
    assert browser.request("POST", link, "coldcall.action=accept").status == 403
    assert browser.request("POST", link, "coldcall.secret=guess").status == 403
    assert link_in(server.call("delete", SEVEN)) == link

    page = browser.follow(browser.request("POST", link, "coldcall.secret=+open-sesame+"))
    assert ("Delete 7?" in page.text, "sesame" in page.html) == (True, False)
    browser.submit()
    assert server.call("delete", SEVEN).text == "deleted"
