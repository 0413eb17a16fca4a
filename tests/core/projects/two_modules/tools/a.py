from coldcall import tool


@tool
def a() -> str:
    """Doc."""
    return "ran"
