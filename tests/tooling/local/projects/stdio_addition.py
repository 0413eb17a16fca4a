from coldcall import tool


@tool
def new() -> None:
    """Appear while the server runs."""
