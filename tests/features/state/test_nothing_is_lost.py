"""A change to `ctx.store` is made once, and no change overwrites another unseen."""

import sys
import time

import pytest

from answers import accept, call, retry
from browser import Browser
from coldcall import Caller
from coldcall.core.auth.gate import FixedGate
from coldcall.testing import Client
from coldcall.tooling.local.sqlite import LocalStore
from support import Endpoint


@pytest.fixture
def server(with_page):
    return with_page("counting")


def module():
    return sys.modules["tools.main"]


def test_a_change_before_a_question_is_made_once(server):
    extra = None
    for _ in range(2):
        extra = retry(call(server, "order", extra).result, accept())
    assert call(server, "order", extra).value == [1, 11, 11]


def test_so_is_one_before_a_link_however_often_the_model_repeats_the_call(server):
    browser = Browser(server, server.issuer)
    for expected in [1, 11, 11], [12, 22, 22]:
        for _ in range(2):
            server.call("order")
            browser.answer(server.call("order"))
        assert server.call("order").value == expected


def test_so_is_one_whose_later_rounds_take_another_way(server):
    for _ in range(2):
        Browser(server, server.issuer).answer(server.call("branching"))
    assert server.call("branching").value == [["tea"], "accepted", 100]


def test_a_put_that_would_count_the_rounds_is_refused(server):
    reply = call(server, "invoice", retry(call(server, "invoice").result, accept()))
    assert ("ctx.store.update" in reply.failure, server.call("cart").value[0]) == (True, 1)


def test_so_is_a_hooks_and_a_background_tools(project):
    client = Client(project("counting"), answers=[True] * 3)
    assert client.call("charged").structured == 1
    assert client.call("later").structured == [1, 11, 11]


def test_a_link_that_was_not_needed_holds_back_no_later_change(server):
    module().asks = True
    assert server.call("moody").failure
    module().asks = False
    assert [server.call("moody").value for _ in range(3)] == [1, 2, 3]


def test_an_update_that_returns_nothing_stores_nothing(server):
    server.call("cart", {"items": ["soup"]})
    assert "returned None" in server.call("append_in_place").failure
    assert server.call("cart").value[0] == ["soup"]


@pytest.mark.parametrize("before", [None, ["first"]])
@pytest.mark.parametrize("verb", ["put", "delete"])
def test_the_later_of_two_calls_that_read_and_write_is_told(server, verb, before):
    server.call("cart", {"items": before})
    module().meanwhile = lambda: server.call("cart", {"items": ["early"]})
    assert "Another call changed 'cart'" in server.call("read_then", {"verb": verb}).failure
    assert server.call("cart").value[0] == ["early"]
    module().meanwhile = lambda: None
    assert not server.call("read_then", {"verb": verb}).result.get("isError")
    assert server.call("cart").value == ([["late"], ["cart"]] if verb == "put" else [None, []])


def test_none_is_no_file(project, caplog):
    assert Client(project("counting")).call("share_nothing").is_error
    assert "not NoneType" in caplog.text


def test_a_deadline_inside_the_store_is_the_calls_deadline(serve, tmp_path, monkeypatch):
    data = LocalStore(tmp_path)
    server = serve("counting", "timeout_seconds = 0.3", data=data, gate=FixedGate(Caller("ann")))
    monkeypatch.setattr(data, "read", lambda key: time.sleep(5))
    assert "ran out of time" in server.call("cart").failure


def test_values_follow_their_user_as_identity_claims_are_added(project, tmp_path):
    data = LocalStore(tmp_path)

    def cart(names, items=None, **claims):
        gate = FixedGate(Caller("ann", claims={"org": "a", "team": "x"} | claims))
        server = Endpoint(project("counting", f"identity_claims = {names}"), data=data, gate=gate)
        return server.call("cart", {"items": items}).value[0]

    cart([], ["tea"])
    assert (cart(["org"]), cart(["org"], org="b")) == (["tea"], None)
    assert cart(["org"], ["soup"], org="b") == ["soup"]
    both = ["org", "team"]
    assert (cart(both), cart(both, team="y"), cart(both, org="b")) == (["tea"], None, ["soup"])
