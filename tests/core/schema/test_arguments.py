"""Schemas from signatures, and the values that functions receive."""

import json

import pytest

from support import problems, request

UUID = "12345678-1234-5678-1234-567812345678"


@pytest.fixture(scope="module")
def server(serve):
    return serve("annotations")


@pytest.mark.parametrize(
    ("tool", "sent", "received"),
    [
        ("integer", 1.0, "1"),
        ("integer", "7", "7"),
        ("integer", 2**70 + 1, str(2**70 + 1)),
        ("integer", str(2**70 + 1), str(2**70 + 1)),
        ("number", 1, "1.0"),
        ("boolean", "true", "True"),
        ("optional_text", "[1]", "'[1]'"),
        ("optional_text", "null", "'null'"),
        ("integer_or_text", "7", "'7'"),
        ("typing_optional", None, "None"),
        ("texts", '["a"]', "['a']"),
        ("integers", ["1", 2.0], "[1, 2]"),
        ("numbers_by_text", {"a": 1}, "{'a': 1.0}"),
        ("texts_by_integer", {"1": "a"}, "{1: 'a'}"),
        ("bare_dict", '{"a": "1"}', "{'a': '1'}"),
        ("anything", "[1]", "'[1]'"),
        ("pair", ["1", "2"], "(1, '2')"),
        ("any_length_tuple", [1, 2], "(1, 2)"),
        ("named_tuple", [1, 2], "Point(x=1, y=2)"),
        ("integer_set", [1], "{1}"),
        ("mixed_literal", 1, "1"),
        ("number_or_literal", 0, "0.0"),
        ("number_or_literal", 1, "1"),
        ("list_of_number_literal_or_date", [0], "[0.0]"),
        ("decimal_or_literal", 5, "Decimal('5')"),
        ("colour", "red", "<Colour.RED: 'red'>"),
        ("day", "2030-01-31", "datetime.date(2030, 1, 31)"),
        ("day_or_text", "2030-01-31", "datetime.date(2030, 1, 31)"),
        ("day_or_text", "soon", "'soon'"),
        ("duration", "PT90S", "datetime.timedelta(seconds=90)"),
        ("uuid", UUID, f"UUID('{UUID}')"),
        ("binary", "AAE=", "b'\\x00\\x01'"),
        ("number", 2**53 + 1, repr(2.0**53)),
        ("number_and_decimal", [2**70 + 1] * 2, f"({2.0**70}, Decimal('{2**70 + 1}'))"),
        ("decimal", 5, "Decimal('5')"),
        ("decimal", 0.1, "Decimal('0.1')"),
        ("decimal", "19.90", "Decimal('19.90')"),
        ("positive_decimal", "2.5", "Decimal('2.5')"),
        ("bounded_optional", 1, "1"),
        ("cat", '{"name": "c"}', "Cat(name='c')"),
        ("dog", {"name": "d", "tricks": None}, "Dog(name='d', tricks=0)"),
        ("cats_or_dogs", [{"name": "d", "tricks": 2}], "[Dog(name='d', tricks=2)]"),
        ("home", {"pet": {"name": "c"}, "since": None}, "Home(pet=Cat(name='c'), since=None)"),
        ("tree", {"children": [{"children": []}]}, "Tree(children=[Tree(children=[])])"),
        ("typed_dict", {"colour": "red"}, "{'colour': <Colour.RED: 'red'>}"),
        (
            "box_of_date",
            {"item": "2030-01-31"},
            "Box(item=datetime.date(2030, 1, 31), size=1, seen=[])",
        ),
        ("patch", {"note": None}, "{'note': None}"),
        ("lowered", "AB", "'ab'"),
        ("dollar_pattern", "a$", "'a$'"),
        ("duration", "PT1.5S", "datetime.timedelta(seconds=1, microseconds=500000)"),
        ("user", {"age": "3"}, "User(age=3, colour=<Colour.RED: 'red'>)"),
        ("optional_users", [{"age": 3}], "[User(age=3, colour=<Colour.RED: 'red'>)]"),
        ("field_bound", 1, "1"),
    ],
)
def test_the_function_receives_the_type_it_declared(server, tool, sent, received):
    assert server.call(tool, {"x": sent}).text == received


def test_a_record_with_restated_fields_is_exactly_its_declared_class(server):
    assert (
        server.call("is_declared_class", {"x": {"pet": {"name": "d", "tricks": 1}}}).value is True
    )


@pytest.mark.parametrize(
    ("tool", "sent"),
    [
        ("integer", True),
        ("integer", 1.5),
        ("integer", '"7"'),
        ("integer", None),
        ("text", 7.5),
        ("number", "NaN"),
        ("literal_one", True),
        ("pair", ["a", 1]),
        ("pair", [1, "a", "b"]),
        ("colour", "blue"),
        ("day", "2030-02-30"),
        ("moment", "2030-01-31T09:00:00"),
        ("decimal", "NaN"),
        ("texts_by_integer", {"a": "a"}),
        ("meta_bound", 0),
        ("short_text", "a"),
        ("field_pattern", "b"),
        ("positive_decimal", "-1"),
        ("cat", {"name": "c", "nmae": "d"}),
        ("dog", {"name": "d", "tricks": -1}),
        ("typed_dict", {"colour": "red", "limit": 6}),
        ("typed_dict", {}),
        ("box_of_integer", {"item": 1, "size": 0}),
        ("box_of_integer", {"item": 1, "seen": []}),
        ("duration", "soon"),
        ("user", {"age": -1}),
    ],
)
def test_what_does_not_fit_is_refused_by_name(server, tool, sent):
    assert "\n- x" in server.call(tool, {"x": sent}).failure


@pytest.mark.parametrize(
    ("tool", "received"),
    [("decimal", "Decimal('0.12345678901234567890123')"), ("number", "0.12345678901234568")],
)
def test_a_long_number_keeps_the_digits_that_its_type_can_hold(server, tool, received):
    message, headers = request("tools/call", {"name": tool, "arguments": {"x": "N"}})
    body = json.dumps(message).replace('"N"', "0.12345678901234567890123")
    assert server.post(body, headers).text == received


@pytest.mark.parametrize(
    ("tool", "absent", "null"),
    [
        ("defaulted", "20", "20"),
        ("optional_defaulted", "20", "None"),
        ("optional", "None", "None"),
        ("field_default", "20", "20"),
        ("annotated_default", "20", "20"),
    ],
)
def test_an_optional_parameter_has_its_plain_type_and_accepts_null(server, tool, absent, null):
    schema = server.tools()[tool]["inputSchema"]
    assert schema["properties"]["x"]["type"] == "integer"
    assert "required" not in schema
    assert (server.call(tool).text, server.call(tool, {"x": None}).text) == (absent, null)


def test_every_bad_field_is_named_at_once(server):
    failure = server.call(
        "several", {"x": "a", "y": {"name": 1.5, "tricks": -1}, "staus": "open"}
    ).failure
    for part in "x must be integer", "y.name", "y.tricks", "z is required", "'staus'", "z, status":
        assert part in failure


def test_older_revisions_and_a_setting_make_bad_arguments_a_protocol_error(serve):
    assert serve("one_integer").call("f", revision="2025-11-25").failure
    assert serve("one_integer").call("f", revision="2025-06-18").code == (200, -32602)
    assert serve("one_integer", 'invalid_arguments = "error"').call("f").code == (200, -32602)


def test_a_setting_lists_keys_to_ignore(serve):
    server = serve("one_integer", 'ignore_arguments = ["sessionId", "x"]')
    assert server.call("f", {"x": 1, "sessionId": "s"}).text == "1"


def test_derived_schemas_avoid_what_model_apis_refuse(server):
    schema = server.tools()["awkward"]["inputSchema"]
    assert "$ref" not in json.dumps(schema)
    members = schema["properties"]
    assert members["a"] == {"type": "array", "items": {}}
    assert members["b"] == {"type": "object"}
    assert members["d"]["items"] == {"anyOf": [{"type": "integer"}, {"type": "string"}]}
    assert members["g"] == {"title": "Colour", "type": "string", "enum": ["red"]}
    assert members["x"]["properties"]["since"] == {"type": "string", "format": "date"}
    assert "description" not in members["x"]


def test_a_recursive_type_builds_with_a_warning(project):
    [warning] = problems(project("recursive"))
    assert "warning: tool f: a recursive type" in warning


def test_a_written_schema_gets_all_of_2020_12_and_no_leniency(serve):
    schema = {
        "type": "object",
        "$defs": {"n": {"$anchor": "n", "type": "integer"}},
        "properties": {"a": {"$ref": "#n"}, "b": {"prefixItems": [{"type": "string"}]}},
        "dependentRequired": {"b": ["a"]},
        "unevaluatedProperties": False,
    }
    server = serve("written_schema")
    assert server.tools()["f"]["inputSchema"] == schema
    assert server.call("f", {"a": 1, "b": ["s", None]}).value == {"a": 1, "b": ["s", None]}
    for wrong in {"a": "1"}, {"a": None}, {"b": ["s"]}, {"a": 1, "b": [1]}, {"c": 1}:
        assert "Invalid arguments" in server.call("f", wrong).failure
