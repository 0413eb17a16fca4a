from coldcall import tool


@tool
def first() -> str:
    """Doc."""
    return ""


def undecorated(): ...
