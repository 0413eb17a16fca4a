from typing import Annotated

from coldcall import Header, tool


@tool(scopes=["read"], groups="*")
def add(a: int, b: Annotated[int, Header("B")] = 1) -> int:
    """Add two numbers.

    At length."""
    print("noise")
    return a + b


@tool(confirm="Sure?")
def wipe() -> str:
    """Wipe."""
    return "wiped"
