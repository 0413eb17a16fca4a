"""Each operation of each flow that writes fails in turn. Nothing runs twice or is lost."""

import os
import random
import re
import sys
import time
from itertools import count

import pytest

from answers import accept, retry
from browser import Browser, Provider
from coldcall.core.storage.table import StoreError
from coldcall.tooling.local.events import LambdaContext, queue_event
from coldcall.tooling.local.sqlite import LocalStore

OPERATIONS = ("read", "write", "delete", "keys", "count", "uncount", "send")
FORMS = {"elicitation": {}}


class Fault:
    """The operation with this number is refused, loses its reply, or arrives twice."""

    def __init__(self, monkeypatch, manner):
        self.manner, self.at, self.seen = manner, None, 0
        for name in OPERATIONS:
            monkeypatch.setattr(LocalStore, name, self.around(name, getattr(LocalStore, name)))

    def around(self, name, operation):
        def faulty(store, *arguments):
            self.seen += 1
            if self.seen != self.at:
                return operation(store, *arguments)
            result = self.manner != "refused" and operation(store, *arguments)
            if self.manner != "repeated":
                raise StoreError("down")
            if name in ("send", "delete"):  # Every other change recognises its own repeat.
                operation(store, *arguments)
            return result

        return faulty


class Model:
    """It gives one approval, sends a request again at random, and does what a reply tells it to."""

    def __init__(self, server, provider, chance, capabilities):
        self.server, self.chance, self.capabilities = server, chance, capabilities
        self.browser = Browser(server, server.issuer, provider)
        self.approvals, self.acknowledged = 0, False

    def follow(self, name):
        """The last reply."""
        arguments, extra = {}, None
        for _ in range(12):
            reply = self.send(name, arguments, extra)
            self.work()
            result = reply.json.get("result", {})
            if "inputRequests" in result and not self.approvals:
                self.approvals, extra = 1, retry(result, accept())
            elif "coldcall/link" in result.get("_meta", ()) and "has been used" not in reply.body:
                if not self.answer(result["_meta"]["coldcall/link"]):
                    return reply
            elif task := re.search(r'"task_id":"(\w+)"', reply.body):
                self.acknowledged = True
                name, arguments, extra = "background_task", {"task_id": task[1]}, None
            elif "Try again shortly" not in reply.body:
                return reply
        pytest.fail(f"It never ends: {reply.body}")

    def send(self, *call):
        reply = self.server.call(*call, capabilities=self.capabilities)
        if call[2] and self.chance.random() < 0.5 and "Try again" not in reply.body:
            self.server.call(*call, capabilities=self.capabilities)
        return reply

    def answer(self, link):
        if self.browser.open(link).all("form"):
            if self.approvals:
                return False
            self.approvals += self.browser.submit().status == 200
        return True

    def work(self):
        store = self.server.store
        while message := store.receive(0):
            event = queue_event("m", message[1])
            if not self.server.application.handle(event, LambdaContext(30))["batchItemFailures"]:
                store.finish(message[0])


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setattr("coldcall.features.tasks.executor.WAIT_SECONDS", 0)
    monkeypatch.setattr("coldcall.core.storage.table._FIRST_PAUSE_SECONDS", 0.001)
    with Provider() as provider:
        os.environ["PROVIDER"] = provider.url
        yield provider


@pytest.fixture
def server(with_page, provider):
    return with_page("writing", "task_wait_seconds = 0")


def runs():
    return sys.modules["tools.main"].runs


@pytest.mark.parametrize("manner", ["refused", "unanswered", "repeated"])
@pytest.mark.parametrize(
    ("name", "capabilities"),
    [("pay", FORMS), ("pay", {}), ("pay_later", FORMS), ("pay_asking", FORMS), ("pay_there", {})],
)
def test_one_approval_is_one_run_at_most(server, provider, monkeypatch, name, capabilities, manner):
    fault, chance = Fault(monkeypatch, manner), random.Random(f"{name} {manner}")
    for at in count(1):
        model = Model(server, provider, chance, capabilities)
        model.browser.claims["sub"] = user = f"user-{at}"
        server.token = server.issuer.token(sub=user, exp=2**32)
        fault.at, fault.seen = at, 0
        reply = model.follow(name)
        fault.at, seen = None, fault.seen
        ran, stored = len(runs()), server.call("count").value
        assert stored <= ran <= 1, (at, reply.body)
        if '"text":"paid"' in reply.body or manner == "repeated" or at > seen:
            assert (ran, stored) == (1, 1), (at, reply.body)
        elif ran:
            assert "check" in reply.body, (at, reply.body)
        elif model.acknowledged:  # Its task still stands, and waits for an answer that was lost.
            assert "inputRequests" in reply.body or "check" in reply.body, (at, reply.body)
        runs().clear()
        if at > seen:
            break


def test_polls_for_a_connection_use_up_no_limit(server, provider):
    model = Model(server, provider, random.Random(0), {})
    task = {"task_id": server.call("pay_there_later").value["task_id"]}
    link = None
    for _ in range(6):
        model.work()
        reply = server.call("background_task", task)
        assert "Rate limit" not in reply.body
        link = reply.result["_meta"].get("coldcall/link", link)
    model.answer(link)
    for _ in range(3):
        reply = server.call("background_task", task)
        model.work()
    assert reply.text == "paid"


def test_a_new_refresh_token_outlasts_a_table_that_throttles(server, provider, monkeypatch):
    provider.expires_in = 1
    Browser(server, server.issuer, provider).answer(server.call("pay_there"))
    write, refusals = LocalStore.write, iter(range(8))

    def throttled(*arguments):
        if provider.refreshes and next(refusals, None) is not None:
            raise StoreError("throttled")
        return write(*arguments)

    monkeypatch.setattr(LocalStore, "write", throttled)
    assert [server.call("pay_there").text for _ in range(2)] == ["paid"] * 2
    assert provider.refreshes == 2


def test_and_a_deadline_while_another_thread_exists(with_page, provider, monkeypatch):
    server, reply = with_page("writing", "timeout_seconds = 0.3"), provider.reply
    provider.expires_in = 1
    Browser(server, server.issuer, provider).answer(server.call("pay_there"))
    with monkeypatch.context() as slow:
        slow.setattr(provider, "reply", lambda *sent: (reply(*sent), time.sleep(0.6))[0])
        assert "ran out of time" in server.call("pay_there").failure
    assert server.call("pay_there").text == "paid"
