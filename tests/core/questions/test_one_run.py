"""An answer serves one run, however often the request that carries it arrives."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from answers import ALL, accept, call, retry
from coldcall.core.storage.table import StoreError
from coldcall.tooling.local.sqlite import LocalStore
from support import Endpoint

KEY = {"COLDCALL_STATE_KEY": "one"}
YES = accept(value=5)


@pytest.fixture
def store(tmp_path):
    return LocalStore(tmp_path)


@pytest.fixture
def server(serve, store):
    return serve("paying", "task_wait_seconds = 0", env=KEY, store=store)


def runs():
    return len(sys.modules["tools.main"].runs)


def is_told_so(text):
    return "has been used" in text and "check" in text and "confirmation=" not in text


@pytest.mark.parametrize("name", ["confirmed", "asked", "failing"])
def test_an_answer_that_is_sent_again_runs_nothing(server, advance, name):
    extra = retry(call(server, name).result, YES)
    call(server, name, extra)
    assert is_told_so(call(server, name, extra).error["message"])
    advance(1000)
    assert is_told_so(call(server, name, extra).error["message"])
    assert runs() == 1


def test_an_answer_that_is_sent_again_starts_no_second_task(server, store):
    extra = retry(call(server, "later").result, YES)
    assert call(server, "later", extra).value["task_id"]
    assert is_told_so(call(server, "later", extra).error["message"])
    assert [bool(store.receive(60)) for _ in range(2)] == [True, False]


def test_a_prompt_uses_its_answer_once(server):
    def get(extra):
        return server.rpc("prompts/get", {"name": "asked"} | extra, capabilities=ALL)

    extra = retry(get({}).result, YES)
    assert get(extra).result["messages"]
    assert is_told_so(get(extra).error["message"])


def test_requests_that_arrive_at_once_make_one_run(server, store):
    extra = retry(call(server, "confirmed").result, YES)
    instances = [Endpoint(server.root, server.env, store=store) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda each: call(each, "confirmed", extra), instances))
    assert sum("result" in reply.json for reply in replies) == 1


def test_an_approval_cannot_be_forked_in_a_later_round(server):
    approval = retry(call(server, "twice").result, YES)
    second = call(server, "twice", approval).result
    assert is_told_so(call(server, "twice", approval).error["message"])
    third = call(server, "twice", retry(second)).result
    assert is_told_so(call(server, "twice", retry(second, YES)).error["message"])
    assert (call(server, "twice", retry(third, YES)).text, runs()) == ("paid", 1)


def test_a_refusal_cannot_be_replaced_by_an_approval(server):
    asked = call(server, "confirmed").result
    assert call(server, "confirmed", retry(asked, {"action": "decline"})).failure
    assert is_told_so(call(server, "confirmed", retry(asked, YES)).error["message"])


def test_an_answer_that_does_not_fit_can_be_corrected(server):
    asked = call(server, "twice", retry(call(server, "twice").result, YES)).result
    assert "does not fit" in call(server, "twice", retry(asked, accept(value="x"))).body
    assert (call(server, "twice", retry(asked, YES)).text, runs()) == ("paid", 1)


def test_a_used_token_is_not_replaced_by_a_new_one(server, advance):
    token = {"confirmation": re.search(r"confirmation=(\S+)", server.call("soft").failure)[1]}
    assert server.call("soft", token).text == "paid"
    assert is_told_so(server.call("soft", token).failure)
    advance(1000)
    assert is_told_so(server.call("soft", token).failure)


def test_nothing_runs_while_its_answer_cannot_be_recorded(server, store, monkeypatch):
    def throttled(*arguments):
        raise StoreError("throttled")

    extra = retry(call(server, "confirmed").result, YES)
    with monkeypatch.context() as outage:
        outage.setattr(store, "write", throttled)
        assert "unavailable" in call(server, "confirmed", extra).failure
    assert (call(server, "confirmed", extra).text, runs()) == ("paid", 1)


def test_without_a_table_nothing_is_confirmed(serve):
    server = serve("paying", env=KEY)
    assert "Tasks=true" in call(server, "confirmed").failure
    assert "Tasks=true" in server.call("soft").failure


def test_without_a_table_the_lasting_one_records_an_answer(serve, store):
    server = serve("paying", env=KEY, data=store)
    extra = retry(call(server, "asked").result, YES)
    assert call(server, "asked", extra).text == "paid"
    assert is_told_so(call(server, "asked", extra).error["message"])
