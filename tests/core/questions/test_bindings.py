"""Sealed state and confirmations count only for what they were given for."""

import os
import re

import pytest

from answers import ALL, accept, call, retry
from coldcall.tooling.local.sqlite import LocalStore

REFUSED = 200, -32602


@pytest.fixture
def deploy(serve, issuer, tmp_path):
    def deploy(price="5"):
        os.environ["PRICE"] = price
        env = issuer.env | {"COLDCALL_STATE_KEY": "k"}
        server = serve("bound", env=env, store=LocalStore(tmp_path))
        server.token = issuer.token(exp=2**32)
        return server

    return deploy


def confirmed(server, **arguments):
    said = server.call("pay", arguments).failure
    return arguments | {"confirmation": re.search(r"confirmation=(\S+)", said)[1]}


def test_state_opens_only_for_its_tool_method_and_client(deploy, issuer):
    server = deploy()
    answered = retry(call(server, "ask").result, accept(value="Ada"))
    assert call(server, "ask", answered).text == "Ada"
    assert call(server, "twin", answered).code == REFUSED
    as_prompt = {"name": "ask", "arguments": {}} | answered
    assert server.rpc("prompts/get", as_prompt, capabilities=ALL).code == REFUSED
    server.token = issuer.token(client_id="another")
    assert call(server, "ask", answered).code == REFUSED


def test_a_confirmation_is_not_state(deploy):
    server = deploy()
    token = confirmed(server)["confirmation"]
    assert server.call("pay", {}, {"requestState": token}).code == REFUSED


def test_a_confirmation_is_for_the_words_that_were_shown(deploy):
    arguments = confirmed(deploy())
    assert "First ask the user: Pay 500?" in deploy("500").call("pay", arguments).failure


def test_a_run_that_was_agreed_to_stops_when_the_words_change(deploy):
    server, roots = deploy(), {"roots": {}}
    arguments = confirmed(server, roots=True)
    answered = retry(server.call("pay", arguments, capabilities=roots).result, {"roots": []})
    reply = deploy("500").call("pay", arguments, answered, capabilities=roots)
    assert "First ask the user: Pay 500?" in reply.failure


def test_a_confirmation_stays_used_for_as_long_as_it_opens(deploy, advance):
    server = deploy()
    arguments = confirmed(server)
    assert server.call("pay", arguments).text == "paid"
    advance(server.manifest.settings.state_seconds - 30)
    assert "has been used" in server.call("pay", arguments).failure


def test_without_the_fallback_its_argument_is_the_tools_own(deploy):
    server = deploy()
    asked = call(server, "firm", confirmation="A7").result
    assert call(server, "firm", retry(asked, accept()), confirmation="A7").text == "A7"
