"""The keywords that replace jsonschema-rs's own give the same verdicts."""

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coldcall.core.schema.validation import compile_all, validator_for

NUMBERS = [
    0,
    -0.0,
    1,
    1.0,
    0.1,
    0.3,
    2.5,
    -3,
    19.99,
    1e-9,
    2**53,
    2.0**53,
    10**20,
    1e20,
    10**20 + 1,
]
VALUES = st.recursive(
    st.sampled_from([*NUMBERS, True, False, None, "1", "é\n", ""]),
    lambda v: st.lists(v, max_size=2) | st.dictionaries(st.sampled_from("ab"), v, max_size=2),
    max_leaves=3,
)
SCHEMAS = (
    st.just({"uniqueItems": True})
    | st.sampled_from([0.01, 0.1, 2.5, 3]).map(lambda step: {"items": {"multipleOf": step}})
    | st.lists(VALUES, max_size=4).map(lambda choices: {"items": {"enum": [7, *choices]}})
)


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(SCHEMAS, st.lists(VALUES, max_size=3))
def test_a_replaced_keyword_agrees_with_the_library(schema, value):
    problems = validator_for(schema, "written").problems(value, "x")
    assert (not problems) == jsonschema_rs.is_valid(schema, value)


@pytest.mark.parametrize(
    "dialect", [{}, {"$schema": "http://json-schema.org/draft-04/schema#"}, {"$id": "urn:x:y"}]
)
def test_a_union_that_fails_is_named_beside_other_problems(dialect):
    union = {"oneOf": [{"$ref": "#/definitions/text"}, {"type": "null"}]}
    schema = dialect | {
        "properties": {"a/b ~%é": union, "right": union, "n": {"type": "integer"}},
        "definitions": {"text": {"type": "string"}},
    }
    found = validator_for(schema, "written").problems({"a/b ~%é": 1, "right": "", "n": ""}, "x")
    assert sorted(problem.partition(":")[0] for problem in found) == ["a/b ~%é", "n"]


@pytest.mark.parametrize("engine", ["fast", "full", "written"])
def test_a_schema_that_cannot_be_compiled_says_why(engine):
    with pytest.raises(ValueError, match=r"cannot be compiled \(\w+: ."):
        compile_all({"type": "string", "pattern": "("}, engine)
