from coldcall import tool


@tool
def new() -> str:
    """New."""
    return "mended"
