from coldcall import tool


@tool
def private() -> str:
    """Doc."""
    return ""
