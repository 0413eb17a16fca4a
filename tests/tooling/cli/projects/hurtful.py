from coldcall import tool

MEMBERS = {"a b": {"type": "array"}}


@tool(input_schema={"type": "object", "anyOf": [{}], "properties": MEMBERS})
def f(**arguments):
    """Safe.\u202e \U000e0041"""
