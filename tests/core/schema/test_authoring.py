"""A declaration means what JSON Schema says, whichever library checks it."""

import json

import pytest


@pytest.fixture(scope="module")
def server(serve):
    return serve("authored", env={"COLDCALL_STATE_KEY": "k"})


def accepts(server, tool, value):
    return "Invalid arguments" not in server.call(tool, {"x": value}).body


def schema(server, tool):
    return server.tools()[tool]["inputSchema"]["properties"]["x"]


@pytest.mark.parametrize(
    ("tool", "right", "wrong"),
    [
        ("digits", "12345", "١٢٣٤٥"),
        ("digits", "12345", "12345\n"),
        ("word", "e", "é"),
        ("space", "\ufeff", "\x1c"),
        ("dot", "é", "\r"),
        ("python_end", "12", "١٢"),
        ("letters", "é", "1"),
        ("field_letters", "é", "1"),
        ("gap", {"text": "é\ufeff"}, {"text": "e "}),
        ("keys", {"e": "low"}, {"é": "low"}),
    ],
)
def test_a_pattern_is_read_as_json_schema_reads_it(server, tool, right, wrong):
    assert server.call(tool, {"x": right}).text
    assert not accepts(server, tool, wrong)


@pytest.mark.parametrize(
    ("tool", "right", "wrong"),
    [
        ("uri", "chrome-extension://abc", "https://x.test/<a>"),
        ("email", "root@localhost", "a,b@x.test"),
        ("day", "2030-01-31", "٢٠٣٠-01-31"),
    ],
)
def test_a_format_is_read_as_its_standard_says(server, tool, right, wrong):
    assert server.call(tool, {"x": right}).text == repr(right)
    assert not accepts(server, tool, wrong)


def test_a_model_with_a_one_value_literal_is_taken_and_returned(server):
    assert server.call("cat", {"x": {"kind": "cat"}}).value == {"kind": "cat"}
    assert "x.kind must be one of" in server.call("cat", {"x": {"kind": "dog"}}).failure


@pytest.mark.parametrize(
    ("tool", "sent"), [("text_or_bytes", "test"), ("bytes_or_text", "test"), ("lists", ["test"])]
)
def test_text_that_happens_to_be_base64_stays_text(server, tool, sent):
    assert server.call(tool, {"x": sent}).text == repr(sent)


def test_choices_are_published_as_written(server):
    written, ticket = ["low", "medium", "high"], schema(server, "ticket")["properties"]
    assert schema(server, "literal")["enum"] == schema(server, "level")["items"]["enum"] == written
    assert ticket["rising"]["enum"] == written
    assert ticket["falling"]["enum"] == ["medium", "low", "high"]


def test_an_alias_is_listed_once(server):
    assert schema(server, "paint")["properties"]["shade"]["enum"] == ["grey", "black"]


def test_a_set_keeps_its_limits(server):
    assert server.call("few", {"x": [1]}).text == "frozenset({1})"
    assert not accepts(server, "few", [1, 2, 3])
    assert server.call("short", {"x": [1]}).text == "{1}"
    assert not accepts(server, "short", "abc")


def test_json_sent_as_text_counts_toward_the_limit_on_depth(server):
    def tree(levels, inside):
        return {"children": [tree(levels - 1, inside)]} if levels else inside

    leaf = {"children": []}
    assert server.call("tree", {"x": tree(10, json.dumps(tree(10, leaf)))}).text
    assert not accepts(server, "tree", tree(25, json.dumps(tree(25, leaf))))


def test_a_tool_that_changes_its_arguments_can_still_be_answered(server):
    arguments = {"x": {"items": [[1]], "notes": {"a": 1}}, "y": [[1]]}
    can = {"capabilities": {"elicitation": {}}}
    asked = server.call("empty", arguments, **can).result
    answers = {key: {"action": "decline"} for key in asked["inputRequests"]}
    again = {"requestState": asked["requestState"], "inputResponses": answers}
    assert server.call("empty", arguments, again, **can).text == "decline"
