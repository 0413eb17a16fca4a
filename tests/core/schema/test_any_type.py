"""Whatever type a parameter has, its schema and its conversion agree."""

import dataclasses
import datetime
import decimal
import enum
import sys
import typing
import uuid

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st

from properties import JSON, seeded


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


# Each is a type, and a strategy for JSON that its schema should allow.
LEAVES = [
    (int, st.integers() | st.integers(-99, 99).map(float)),
    (float, st.floats(allow_nan=False, allow_infinity=False) | st.integers()),
    (str, st.text(max_size=5)),
    (bool, st.booleans()),
    (Colour, st.sampled_from(["red", "blue"])),
    (typing.Literal["a", 2], st.sampled_from(["a", 2])),
    (datetime.date, st.dates().map(str)),
    (
        datetime.datetime,
        st.datetimes(timezones=st.just(datetime.UTC)).map(datetime.datetime.isoformat),
    ),
    (uuid.UUID, st.uuids().map(str)),
    (decimal.Decimal, st.integers() | st.decimals(-999, 999, places=25).map(str)),
]


def containers(inner):
    def wrap(pair):
        (a, values), (b, others) = pair
        record = st.fixed_dictionaries({"a": values, "b": others})
        return st.sampled_from(
            [
                (list[a], st.lists(values, max_size=2)),
                (dict[str, a], st.dictionaries(st.text(max_size=2), values, max_size=2)),
                (tuple[a, b], st.tuples(values, others).map(list)),
                (typing.Optional[a], values | st.none()),  # noqa: UP045
                (typing.Union[a, b], values | others),  # noqa: UP007
                (dataclasses.make_dataclass(f"R{uuid.uuid4().hex}", [("a", a), ("b", b)]), record),
                (typing.TypedDict(f"D{uuid.uuid4().hex}", {"a": a, "b": b}), record),
            ]
        )

    return st.tuples(inner, inner).flatmap(wrap)


def is_a(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Union:
        return any(is_a(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is tuple:
        return type(value) is tuple and all(map(is_a, value, parts))
    if origin:
        items = value.values() if type(value) is dict else value
        return type(value) is origin and all(is_a(item, parts[-1]) for item in items)
    if typing.is_typeddict(kind):
        return type(value) is dict and all(
            n in value and is_a(value[n], t) for n, t in kind.__annotations__.items()
        )
    fields = kind.__annotations__ if dataclasses.is_dataclass(kind) else {}
    return type(value) is kind and all(is_a(getattr(value, n), t) for n, t in fields.items())


@settings(seeded, max_examples=250)
@given(st.recursive(st.sampled_from(LEAVES), containers, max_leaves=5), st.data())
def test_what_a_schema_allows_arrives_as_the_declared_type(serve, monkeypatch, typed, data):
    kind, values = typed
    received = []
    monkeypatch.setattr(sys, "under_test", (kind, received), raising=False)
    server = serve("any_type")
    validator = jsonschema.Draft202012Validator
    schemas = server.tools()["f"]["inputSchema"], server.manifest.get("tools", "f").input_schema
    published, exact = (validator(s, format_checker=validator.FORMAT_CHECKER) for s in schemas)
    for value in data.draw(st.lists(values, min_size=1, max_size=3)):
        arguments = {} if value is None else {"x": value}
        published.validate(arguments)
        assert server.call("f", arguments).result["content"] == []
        assert is_a(received[-1], kind), (received[-1], kind)
    for value in data.draw(st.lists(JSON, max_size=3)):
        if exact.is_valid({"x": value}):
            assert server.call("f", {"x": value}).result["content"] == []
