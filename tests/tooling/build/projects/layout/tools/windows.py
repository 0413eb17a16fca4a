from coldcall import tool


@tool
def windows() -> str:
    """Doc."""
    return "é"
