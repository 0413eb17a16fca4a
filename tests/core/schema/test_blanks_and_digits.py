"""A blank stands for the default, and a whole number for its digits, where nothing else can."""

import json

import pytest

from support import request


@pytest.fixture(scope="module")
def server(serve):
    return serve("blanks")


@pytest.mark.parametrize(
    ("name", "sent", "received"),
    [
        ("cars", "", 4),
        ("limit", "", 20),
        ("limit", None, None),
        ("since", "", None),
        ("colour", "", "2"),
        ("price", "", None),
        ("tags", "", None),
        ("line", "", ""),
        ("line", 66, "66"),
        ("colour", 1, "1"),
        ("tags", [66, "a"], ["66", "a"]),
        ("stop", {"name": 66, "minutes": ""}, {"name": "66", "minutes": 1}),
        ("key", 66, 66),
    ],
)
def test_it_is_read_as_it_was_meant(server, name, sent, received):
    assert server.call("train", {name: sent}).value[name] == received


@pytest.mark.parametrize(("name", "sent"), [("line", 6.5), ("line", True), ("data", 1234)])
def test_what_has_several_spellings_is_refused(server, name, sent):
    assert name in server.call("train", {name: sent}).failure


def test_a_blank_is_refused_where_there_is_no_default(server):
    assert "cars must be integer" in server.call("needs", {"cars": ""}).failure


def test_a_blank_may_be_copied_to_its_header(server):
    message, headers = request("tools/call", {"name": "train", "arguments": {"depot": ""}})
    reply = server.send("POST", "/mcp", headers | {"Mcp-Param-Depot": ""}, json.dumps(message))
    assert reply.value["depot"] == 3
