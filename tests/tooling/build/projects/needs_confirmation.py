from coldcall import tool


@tool(confirm="Pay?")
def pay() -> None:
    """Pay."""
