from coldcall import tool


@tool
def b() -> str:
    """Doc."""
    return "ran"
