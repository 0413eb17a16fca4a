from coldcall import tool


@tool
def twice() -> str:
    """Doc."""
    return ""
