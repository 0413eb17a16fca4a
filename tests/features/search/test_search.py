"""Search by words, and calls through it. tests/e2e/test_meaning.py runs the model."""

import json
import sys

import pytest

from coldcall import Caller
from coldcall.core.auth.gate import FixedGate
from coldcall.features.search.build import embedding
from coldcall.features.search.meaning import Meaning
from coldcall.testing import Client
from coldcall.tooling.local.sqlite import LocalStore
from support import LEGACY, REPOSITORY, outcome_of, problems

WORDS = 'search = "words"\nallow_anonymous = true'
ASKS = {"capabilities": {"elicitation": {}}}


@pytest.fixture
def server(serve, issuer, tmp_path):
    env = issuer.env | {"COLDCALL_STATE_KEY": "k"}
    server = serve("catalogue", WORDS, env=env, store=LocalStore(tmp_path))
    server.token = issuer.token()
    return server


def found(server, query, **more):
    return [t["name"] for t in server.call("search_tools", {"query": query, **more}).value["tools"]]


def through(server, name, arguments=None, tool="call_tool", **options):
    return server.call(tool, {"name": name, "arguments": arguments}, **options)


def test_the_list_holds_what_is_pinned_and_what_is_added(server):
    tools = server.tools()
    added = ["background_task", "call_read_only_tool", "call_tool", "search_tools"]
    assert sorted(tools) == sorted([*added, "opening_hours"])
    assert [n for n in added if tools[n]["annotations"].get("readOnlyHint")] == added[1::2]
    assert server.call("export_orders", {"unknown": 1}).failure


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("What's the WEATHER?", "getWeatherForecast"),
        ("getweatherforecast", "getWeatherForecast"),
        ("cancelling my orders", "cancel_order"),
        ('"spréadsheets" OR NEAR(*', "export_orders"),
        ("export_orders", "export_orders"),
    ],
)
def test_words_find_a_tool(server, query, first):
    assert found(server, query)[0] == first


def test_nothing_is_found_by_no_word(server):
    assert [found(server, query) for query in ("", "?!", "zebra", "search call")] == [[]] * 4


def test_a_definition_is_the_one_that_a_list_would_give(server, serve):
    plain = serve("catalogue")
    for revision in "2026-07-28", *LEGACY:
        text = server.call("search_tools", {"query": "rain"}, revision=revision).text
        assert json.loads(text) == {"tools": [plain.tools(revision=revision)["getWeatherForecast"]]}


def test_only_what_the_caller_may_reach_is_found_or_takes_a_place(server, issuer):
    assert sorted(found(server, "orders", limit=2)) == ["cancel_order", "export_orders"]
    assert "refund_order" not in found(server, "refund_order")
    server.token = issuer.token(groups=["staff"], scope="refunds")
    assert found(server, "orders")[0] == "list_fraudulent_orders"
    assert len(found(server, "orders")) == 4
    server.token = None
    assert found(server, "orders rain shop") == ["getWeatherForecast"]


@pytest.mark.parametrize("tool", ["call_tool", "call_read_only_tool"])
def test_a_hidden_tool_answers_as_a_missing_one(server, tool):
    missing = through(server, "absent", tool=tool).failure
    for name in "list_fraudulent_orders", "redraw_orders":
        assert through(server, name, tool=tool).failure == missing.replace("absent", name)


def test_a_missing_scope_or_token_gets_the_same_challenge(server):
    for status in 403, 401:
        direct, indirect = server.call("refund_order"), through(server, "refund_order")
        assert (indirect.status, indirect.headers) == (status, direct.headers)
        server.token = None


def test_the_read_only_tool_refuses_any_other_however_it_is_wrapped(server):
    inner = {"name": "export_orders"}
    for name, arguments in (
        ("export_orders", {}),
        ("call_tool", inner),
        ("call_read_only_tool", inner),
    ):
        assert "not read-only" in through(server, name, arguments, "call_read_only_tool").failure
    assert through(server, "opening_hours", tool="call_read_only_tool").text == "Always"


def test_it_is_the_inner_tools_call(server, capsys):
    reply = through(server, "getWeatherForecast", '{"city": "Oslo", "days": "2"}')
    assert reply.value == ["Oslo", "Oslo"]
    [record] = map(json.loads, capsys.readouterr().out.splitlines())
    assert (record["tool"], record["fields"], record["Calls"]) == (
        "getWeatherForecast",
        {"hooked": "getWeatherForecast"},
        1,
    )
    assert "days" in through(server, "getWeatherForecast", {"city": "a", "days": "x"}).failure
    assert "city" in server.call("call_tool", {"name": "getWeatherForecast", "city": "a"}).failure
    false = {"Mcp-Param-City": "Rome"}
    assert through(server, "getWeatherForecast", {"city": "Oslo"}, headers=false).status == 400


def test_its_confirmation_and_its_limit_are_the_inner_tools(server):
    def cancel(order, answered=None):
        asked = through(server, "cancel_order", {"order": answered or order}, **ASKS).result
        [key] = asked["inputRequests"]
        yes = {key: {"action": "accept", "content": {"confirm": True}}}
        extra = {"inputResponses": yes, "requestState": asked["requestState"]}
        return through(server, "cancel_order", {"order": order}, extra=extra, **ASKS)

    assert cancel("b", answered="a").code == (200, -32602)
    assert cancel("a").text == "Cancelled a"
    assert "cancel_order allows 1 calls" in cancel("a").failure


@pytest.mark.parametrize("revision", ["2026-07-28", "2025-06-18"])
def test_a_background_tool_runs_in_the_worker(project, revision):
    client = Client(project("catalogue", WORDS), revision=revision)
    assert client.call("call_tool", name="export_orders").text == "Exported"


def test_routes_and_mounted_tools_are_found_and_pinned_alike(serve):
    files = {"tools/orders.yaml": REPOSITORY / "tests/orders.yaml"}
    server = serve("mixed", WORDS, files, gate=FixedGate(Caller("ada")))
    assert {"double", "drop_order"} < server.tools().keys()
    assert server.tools().keys().isdisjoint({"halve", "list_orders"})
    assert found(server, "halving")[0] == "halve"
    assert "list_orders" in found(server, "orders")
    assert through(server, "halve", {"number": 8}).text == "4.0"


def test_a_table_of_tokens_in_format_1_opens():
    """It has ##s, [UNK], cat and dog, in two dimensions. The tools are (3, 4) and (-5, 0)."""
    stored = {"scale": 5, "vectors": "SKTP"}
    meaning = Meaning(stored, 2, str(REPOSITORY / "tests/formats"))
    assert meaning.nearness(["cats"]) == pytest.approx([1, -0.6], abs=0.001)
    assert meaning.nearness(["dog", "fish"]) == pytest.approx([-0.6, 1], abs=0.001)


def test_check_suggests_search_for_a_dear_list(project):
    assert "search =" not in outcome_of(project("catalogue"), "check")[1]
    assert 'search = "words"' in outcome_of(project("wordy"), "check")[1]
    assert "search =" not in outcome_of(project("wordy", WORDS), "check")[1]


def test_without_the_extra_or_the_model_the_build_says_how_to_go_on(project, monkeypatch):
    def offline(*arguments, **options):
        raise ConnectionError

    root = project("catalogue", 'search = "meaning"')
    embedding._model.cache_clear()
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    assert 'another machine\'s cache. Or set search = "words"' in problems(root)[0]
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert 'Add "coldcall[meaning]"' in problems(root)[0]
