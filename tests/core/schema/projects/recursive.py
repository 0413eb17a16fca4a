from dataclasses import dataclass

from coldcall import tool


@dataclass
class Tree:
    children: list["Tree"]


@tool
def f(x: Tree) -> str:
    """Echo."""
    return repr(x)
