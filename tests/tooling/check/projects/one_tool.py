from coldcall import tool


@tool
def ping() -> str:
    """Ping."""
    return "pong"
