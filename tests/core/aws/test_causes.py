"""The audit record says why a call failed, and `logs` and `stats` read that."""

import json

import pytest

from coldcall import Caller
from coldcall.testing import Client
from support import outcome_of, records

FINE = {"day": "2030-01-31", "seats": 2}


@pytest.fixture(scope="module")
def client(project):
    settings = 'timeout_seconds = 0.5\nmax_result_bytes = 5000\nidentity_claims = ["org"]'
    return Client(project("failing", settings), caller=Caller("ada", claims={"org": "acme"}))


@pytest.mark.parametrize(
    ("tool", "arguments", "outcome", "invalid"),
    [
        ("book", FINE, "ok", None),
        ("book", {"day": "hunter2", "hunter2": 1}, "invalid_arguments", ["day", "seats"]),
        ("book", FINE | {"hunter2": 1}, "invalid_arguments", []),
        ("written", {"b": "hunter2"}, "invalid_arguments", ["a"]),
        ("book", FINE | {"how": "badly"}, "tool_error", None),
        ("book", FINE | {"how": "wrongly"}, "crash", None),
        ("book", FINE | {"how": "dearly"}, "limited", None),
        ("book", FINE | {"how": "at length"}, "too_large", None),
        ("book", FINE | {"how": "slowly"}, "timeout", None),
    ],
)
def test_each_cause_has_its_name_and_no_value(client, capsys, tool, arguments, outcome, invalid):
    client.call(tool, arguments)
    record = records(capsys.readouterr().out)[-1]
    assert (record["outcome"], record.get("invalid")) == (outcome, invalid)
    assert record["identity"] == {"org": "acme"} and "hunter2" not in str(record)
    assert record["Errors"] == (outcome != "ok")


def test_a_call_names_the_task_that_it_started(client, capsys):
    client.call("later")
    started, ran, *_ = records(capsys.readouterr().out)
    assert started["task"] == ran["task"] and started["Calls"] == 1
    assert ran["worker"] and "Calls" not in ran


def test_logs_and_stats_read_local_runs(project):
    root = project("failing")
    for words in (
        ["book", "day=2030-01-31", "seats=2"],
        ["book", "day=soon", "seats=2", "--subject", "bo"],
        ["later"],
    ):
        outcome_of(root, "call", *words)
    [record] = records(outcome_of(root, "logs", "--local", "--json", "--where", "invalid=day")[1])
    assert (record["caller"], record["time"][:2]) == ("bo", "20")
    found = json.loads(outcome_of(root, "stats", "--local", "--json")[1])
    assert (found["book"]["calls"], found["book"]["users"], found["later"]["calls"]) == (2, 2, 1)
    assert found["book"]["failures"] == {"invalid_arguments": 1}
    assert found["later"]["result_bytes"]["p95"] > 0
    assert outcome_of(root, "stats", "--local")[1].splitlines()[1].endswith("day 1")
    assert outcome_of(root, "logs", "--local", "--where", "crash")[0] == 2
