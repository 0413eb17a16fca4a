from typing import Annotated

from coldcall import Header, tool


@tool
def echo(text: str = "hi") -> str:
    """Echo."""
    return text


@tool
def routed(region: Annotated[str, Header("Region")], n: Annotated[int, Header("N")] = 0) -> str:
    """Routed."""
    return region


@tool(groups=["staff"])
def hidden(region: Annotated[str, Header("Region")]) -> None:
    """Hidden."""


@tool(scopes=["write"])
def scoped() -> None:
    """Scoped."""
