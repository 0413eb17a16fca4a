"""Completion passes the same checks and limits as a call."""

import json

import pytest

from coldcall.tooling.local.sqlite import LocalStore

FILE = {"type": "ref/resource", "uri": "repo://{id}/{dir}/{file}"}
WRITE = {"type": "ref/prompt", "name": "write"}


@pytest.fixture
def server(serve, issuer):
    server = serve("repos", env=issuer.env)
    server.token = issuer.token()
    return server


def complete(server, ref=FILE, name="file", typed="", **arguments):
    params = {"ref": ref, "argument": {"name": name, "value": typed}}
    reply = server.rpc("completion/complete", params | {"context": {"arguments": arguments}})
    return reply.result["completion"]["values"]


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        ({"dir": "/etc", "id": [1], "x": "y"}, {}),
        ({"dir": "a/../..", "id": "one"}, {}),
        ({"dir": {"a": 1}, "id": None}, {}),
        ({"dir": "src", "id": "2"}, {"dir": "src", "id": "2"}),
        ({"id": 2}, {"id": "2"}),
    ],
)
def test_arguments_that_a_call_would_refuse_are_dropped(server, sent, received):
    assert [json.loads(value) for value in complete(server, **sent)] == [received]


def test_nothing_is_suggested_outside_the_folder_or_under_a_closed_entry(server, issuer):
    assert complete(server, typed="../") == complete(server, id="1.0", dir="keys") == []
    assert complete(server, name="dir", id="1") == ["src"]
    server.token = issuer.token(groups=["admins"])
    assert complete(server, name="dir", id="1") == ["keys", "src"]
    assert complete(server, id="1.0", dir="keys")


@pytest.mark.parametrize("subject", ["mallory", "careless"])
def test_a_hook_that_raises_means_an_empty_list(server, issuer, subject):
    assert complete(server, WRITE, "tone", "k") == ["kind"]
    server.token = issuer.token(sub=subject)
    assert complete(server) == complete(server, WRITE, "tone", "k") == []


def test_what_a_hook_changes_reaches_the_function(server):
    assert complete(server, WRITE, "topic", tenant="root") == ['{"tenant": "ada"}']


def test_the_default_limit_counts_completions_if_there_is_a_table(serve, tmp_path):
    limited = serve("repos", 'rate_limit = "2/day"', store=LocalStore(tmp_path))
    assert [len(complete(limited)) for _ in range(5)] == [1, 1, 0, 0, 0]
    assert limited.rpc("resources/read", {"uri": "repo://2/a/b"}).result["contents"]
    unlimited = serve("repos", 'rate_limit = "2/day"')
    assert [len(complete(unlimited)) for _ in range(5)] == [1] * 5


def test_completion_comes_from_types_or_a_function_and_obeys_access(serve):
    server = serve("handbook")

    def complete(ref, name, value, **context):
        params = {"ref": ref, "argument": {"name": name, "value": value}, "context": context}
        return server.rpc("completion/complete", params)

    review = {"type": "ref/prompt", "name": "review"}
    orders = {"type": "ref/resource", "uri": "orders://{status}/{id}{?tag*,limit}"}
    assert complete(review, "tone", "B").result["completion"]["values"] == ["blunt"]
    assert complete(review, "code", "").result["completion"]["values"] == []
    reply = complete(orders, "id", "7", arguments={"status": "open"})
    assert reply.result["completion"] == {"values": ["open7"], "total": 1, "hasMore": False}
    assert complete(review | {"name": "payroll"}, "name", "").code == (200, -32602)
