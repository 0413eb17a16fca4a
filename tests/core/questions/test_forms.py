"""A form offers only what elicitation allows, and its answer has the declared type."""

import pytest
from mcp_types._v2026_07_28 import PrimitiveSchemaDefinition  # Generated from the specification.
from pydantic import TypeAdapter

ABLE = {"elicitation": {"form": {}}}
SIZES = {"type": "string", "enum": ["1", "2"]}


def without_titles(field):
    return {
        key: without_titles(value) if key == "items" else value
        for key, value in field.items()
        if key != "title"
    }


def ask(server, form):
    """The form's one field, and a function that answers it."""
    first = server.call("ask", {"form": form}, capabilities=ABLE).result
    [(key, question)] = first["inputRequests"].items()

    def answer(value):
        responses = {key: {"action": "accept", "content": {"f": value}}}
        extra = {"requestState": first["requestState"], "inputResponses": responses}
        return server.call("ask", {"form": form}, extra, capabilities=ABLE)

    return question["params"]["requestedSchema"]["properties"]["f"], answer


@pytest.fixture(scope="module")
def server(serve):
    return serve("form_fields", env={"COLDCALL_STATE_KEY": "k" * 44})


@pytest.mark.parametrize(
    ("form", "published", "sent", "received"),
    [
        ("sizes", {"type": "array", "items": SIZES}, ["2"], "[<Size.LARGE: 2>]"),
        ("model", {"type": "array", "items": SIZES, "default": ["2"]}, ["1"], "[<Size.SMALL: 1>]"),
        ("size", SIZES | {"default": "2"}, "1", "<Size.SMALL: 1>"),
        ("either", {"type": "string", "default": "5"}, "a", "'a'"),
        ("none", {"type": "string"}, "a", "'a'"),
        ("no_choice", {"type": "string", "enum": ["a", "b"]}, "a", "'a'"),
        ("infinite", {"type": "number"}, 1.5, "1.5"),
        ("bounded", {"type": "number", "minimum": 0, "default": 1.5}, 2.5, "Decimal('2.5')"),
    ],
)
def test_a_field_is_one_that_the_specification_allows(server, form, published, sent, received):
    field, answer = ask(server, form)
    assert without_titles(field) == published
    TypeAdapter(PrimitiveSchemaDefinition).validate_python(field, strict=True)
    assert answer(sent).text == received


def test_choices_of_several_types_are_all_offered_and_converted(server):
    field, answer = ask(server, "mixed")
    assert sorted(field["items"]["enum"]) == ["1", "all"]
    assert answer(["1", "all"]).text == "[1, 'all']"
    assert answer(["3"]).error["code"] == -32602


def test_a_choice_can_still_be_answered_with_its_number(server):
    assert ask(server, "size")[1](2).text == "<Size.LARGE: 2>"
