from coldcall import tool

SCHEMA = {
    "type": "object",
    "$defs": {"n": {"$anchor": "n", "type": "integer"}},
    "properties": {"a": {"$ref": "#n"}, "b": {"prefixItems": [{"type": "string"}]}},
    "dependentRequired": {"b": ["a"]},
    "unevaluatedProperties": False,
}


@tool(input_schema=SCHEMA)
def f(**arguments):
    """Echo."""
    return arguments
