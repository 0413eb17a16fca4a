import re
from datetime import UTC, datetime

import pytest

from browser import Browser
from coldcall import Caller
from coldcall.core.protocol.request import Channel, Request
from coldcall.core.questions.replay import Replay
from coldcall.features.quotas.periods import end_of
from coldcall.testing import Client


@pytest.fixture
def client(project):
    return Client(project("metered"), answers=lambda asked: "Sure" in str(asked) or "Ada")


@pytest.mark.parametrize(
    ("period", "now", "end"),
    [
        ("minute", "2030-01-31T09:00:59", "2030-01-31T09:01"),
        ("day", "2030-01-31T00:00", "2030-02-01"),
        ("week", "2030-02-03T23:59", "2030-02-04"),
        ("month", "2030-12-31T23:59", "2031-01-01"),
        ("month", "2028-02-01", "2028-03-01"),
        ("year", "2030-06-01", "2031-01-01"),
    ],
)
def test_periods_are_the_calendars(period, now, end):
    now, end = (datetime.fromisoformat(each).replace(tzinfo=UTC).timestamp() for each in (now, end))
    assert end_of(period, now) == end


def test_all_who_name_a_key_share_its_quota(client, advance):
    def spend(rate="10/year", key="acme", **cost):
        return client.call("spend", key=key, rate=rate, **cost).text

    assert spend(cost=7) == "spent"
    client.caller = Caller("bo")
    assert "Retry in" in spend(cost=4) and "would cost 11" in spend(cost=11)
    assert [spend(cost=3), spend(key="birch"), spend(cost=0)] == ["spent"] * 3
    assert spend("11/year") == "spent" and "Retry in" in spend("11/year")
    advance(366 * 86_400)
    assert spend() == "spent"


@pytest.mark.parametrize("wrong", [{"rate": "often"}, {"cost": -1}, {"key": ""}])
def test_a_mistake_is_the_authors(project, wrong):
    client = Client(project("metered"), raise_errors=True)
    with pytest.raises((TypeError, ValueError), match=r"ctx\.limit takes"):
        client.call("spend", {"key": "a", "rate": "1/day"} | wrong)


def test_a_call_pays_once_however_often_it_runs(client):
    assert [client.call("slowly").text for _ in range(2)] == ["Ada", "Ada"]
    assert "Retry in" in client.call("slowly").text


def test_a_call_that_asks_by_link_pays_once(with_page):
    server = with_page("metered", "task_wait_seconds = 0")
    for _ in range(2):
        server.call("slowly")
        Browser(server, server.issuer).answer(server.call("slowly"))
        assert "task" in server.call("slowly").text
    assert "Retry in" in server.call("slowly").failure


def test_a_task_whose_worker_died_does_not_pay_again(client):
    class InWorker(Channel):
        task = "t1"

    quotas = client._application.services.part("quotas")
    for _ in range(2):
        request = Request(None, None, Caller("ada"), InWorker(), "r", 2**32, 2**32)
        quotas.spend(request, Replay(request, {}, {}, False), "acme", "2/year", 1)
    assert client.call("spend", key="acme", rate="2/year").text == "spent"


def test_state_that_has_paid_cannot_be_copied(with_page):
    server, asks = with_page("metered"), {"capabilities": {"elicitation": {}}}
    again = {"requestState": server.call("wipe", **asks).result["requestState"]}
    assert "requestState" in server.call("wipe", {}, again, **asks).result
    assert "has been used" in server.call("wipe", {}, again, **asks).error["message"]


def test_a_link_that_was_never_answered_pays_for_one_call(with_page, monkeypatch):
    server = with_page("metered", "task_wait_seconds = 0")
    monkeypatch.setenv("QUESTION", "Sure?")
    server.call("sometimes")
    monkeypatch.delenv("QUESTION")
    assert ["Retry in" in server.call("sometimes").body for _ in range(3)] == [False, False, True]


def test_a_call_that_is_confirmed_by_token_pays_once(with_page):
    server = with_page("metered", "ask_by_link = false")
    for _ in range(2):
        token = re.search(r"confirmation=(\S+)", server.call("wipe").failure)[1]
        assert server.call("wipe", {"confirmation": token}).text == "wiped"
