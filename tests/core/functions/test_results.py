"""What tools return."""

import json

import jsonschema
import pytest

from support import LEGACY, MODERN, REVISIONS


@pytest.fixture(scope="module")
def server(serve):
    return serve("returning")


@pytest.mark.parametrize(
    ("tool", "encoded"),
    [
        ("empty_list", "[]"),
        ("texts", '["a"]'),
        ("long_integer", str(2**70 + 1)),
        ("decimals", f"[3,19.9,{10**30}]"),
        ("long_decimal", '"0.12345678901234567890123"'),
        ("integer_set", "[1,3,20]"),
        ("odd_keys", '{"1":"AAE=","2030-01-31":"red"}'),
        ("dynamodb_binary", '"YQ=="'),
        (
            "uuid_and_duration",
            f'["{"0" * 8}-0000-0000-0000-{"0" * 12}","-P0DT1.5S"]',
        ),
    ],
)
def test_a_value_is_one_text_block_and_structured_content(server, tool, encoded):
    reply = server.call(tool)
    assert reply.result["content"] == [{"type": "text", "text": encoded}]
    assert reply.value == json.loads(encoded)


@pytest.mark.parametrize(
    ("tool", "content"),
    [
        ("text", [{"type": "text", "text": "a"}]),
        ("nothing", []),
        ("optional_text", []),
    ],
)
def test_text_and_nothing_have_no_structure(server, tool, content):
    assert "outputSchema" not in server.tools()[tool]
    assert server.call(tool, revision=LEGACY[0]).result == {"content": content}


@pytest.mark.parametrize("revision", [MODERN, *LEGACY[:2]])
@pytest.mark.parametrize(
    "tool",
    [
        "order",
        "row",
        "absent_row",
        "present_row",
        "trees",
        "tree",
        "user",
        "literal",
        "bounded_decimals",
        "pair",
    ],
)
def test_a_result_fits_its_published_schema(server, tool, revision):
    schema = server.tools(revision=revision)[tool]["outputSchema"]
    assert revision == MODERN or schema["type"] == "object"
    checker = jsonschema.Draft202012Validator.FORMAT_CHECKER
    jsonschema.validate(server.call(tool, revision=revision).value, schema, format_checker=checker)


def test_only_structured_content_is_wrapped_for_revisions_that_need_an_object(server):
    replies = [server.call("integers", revision=revision) for revision in REVISIONS]
    assert {reply.text for reply in replies} == {"[1]"}
    wrapped = {"result": [1]}
    structured = [reply.result.get("structuredContent") for reply in replies]
    assert structured == [[1], wrapped, wrapped, None, None]


def test_content_blocks_take_the_nearest_form_that_a_revision_has(server):
    def types(revision):
        return [
            block["type"] for block in server.call("blocks", revision=revision).result["content"]
        ]

    assert types(MODERN) == ["text", "image", "audio", "resource_link", "resource"]
    assert types("2025-03-26") == ["text", "image", "audio", "text", "resource"]
    assert types("2024-11-05") == ["text", "image", "resource", "text", "resource"]


def test_a_tool_result_keeps_its_parts_apart(server):
    result = server.call("parts").result
    assert result["content"] == [{"type": "text", "text": "Done"}]
    assert (result["structuredContent"], result["_meta"]["k"]) == ({"n": 1}, 2)


def test_options_reach_the_definition_in_revisions_that_have_them(server):
    tool = server.tools()["g"]
    assert tool["annotations"] == {"destructiveHint": True, "openWorldHint": False}
    assert tool["icons"] == [{"src": "https://example.com/i.png"}]
    assert (tool["title"], tool["_meta"]) == ("G", {"ui": {"resourceUri": "ui://g"}})
    assert set(server.tools(revision="2024-11-05")["g"]) == {"name", "description", "inputSchema"}


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("nan", "NaN"),
        ("infinite_decimal", "infinity"),
        ("infinite_model", "infinity"),
        ("plain_object", "type object"),
        ("surrogate", "surrogate"),
        ("clashing_keys", "two keys"),
        ("circular", "contains itself"),
        ("wrong_row", "output schema"),
        ("too_long", "paging"),
    ],
)
def test_a_result_that_cannot_be_sent_names_the_cause(server, tool, cause):
    assert cause in server.call(tool).failure
