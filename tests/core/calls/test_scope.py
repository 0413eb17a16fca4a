"""However a call ends, the next one finds a working instance that holds nothing of it."""

import json
import random

import pytest

from support import records

CLEAN = {"variables": ["nobody", "no", 20], "keys": {"release": "7"}, "level": 20, "late": []}
TIDY = [
    *("returns", "raises", "exits", "asks", "closes_the_loop", "runs_its_own_loop"),
    *("async_returns", "async_raises", "async_asks"),
]
UNTIDY = [
    *("overruns", "async_overruns", "async_blocks"),
    *("fills_the_threads", "abandons_the_threads", "leaves_a_stubborn_task"),
]


@pytest.fixture
def server(serve):
    server = serve("endings", env={"COLDCALL_STATE_KEY": "k"})
    assert server.call("probe").value == CLEAN
    return server


def end(server, name):
    server.seconds = 0.6 if name in UNTIDY else 30
    assert server.call(name, capabilities={"elicitation": {}}).status == 200
    server.seconds = 30


@pytest.mark.parametrize("name", TIDY + UNTIDY)
def test_an_ending_leaves_nothing_for_the_next_caller(server, capsys, name):
    end(server, name)
    assert server.call("probe").value == CLEAN
    lines = [line for line in capsys.readouterr().out.splitlines() if "audit" in line]
    assert [json.loads(line)["tool"] for line in lines][-2:] == [name, "probe"]


@pytest.mark.parametrize("name", TIDY + UNTIDY)
def test_the_instance_is_retired_only_if_it_cannot_be_vouched_for(server, name):
    end(server, name)
    assert server.application.spoiled == (name in UNTIDY)


@pytest.mark.parametrize("seed", range(4))
def test_any_sequence_of_endings_leaves_the_next_call_clean(server, seed):
    chance = random.Random(seed)
    for _ in range(5):
        names = chance.choices(TIDY * 3 + UNTIDY, k=chance.randint(2, 5))
        for name in names:
            end(server, name)
        assert server.call("probe").value == CLEAN, names


def test_a_failure_is_logged_on_its_own_line_with_the_calls_keys(server, capsys, caplog):
    failure = server.call("raises").failure
    [audit] = [r for r in records(capsys.readouterr().out) if r.get("tool") == "raises"]
    [logged] = [record for record in caplog.records if record.exc_info]
    assert logged.request_id == audit["request_id"]
    assert logged.request_id in failure


def test_a_librarys_own_tasks_outlive_the_call_that_started_them(serve):
    server = serve("pooled")
    assert [server.call("work", {"n": n}).value for n in (1, 2)] == [2, 4]
