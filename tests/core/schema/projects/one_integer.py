from coldcall import tool


@tool
def f(x: int) -> str:
    """Echo."""
    return repr(x)
