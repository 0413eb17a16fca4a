from dataclasses import dataclass
from typing import Annotated

from coldcall import Context, Header, resource, tool


@resource("ui://chart")
def chart() -> str:
    return "<html>"


@tool(background=True)
def job() -> None:
    """Makes the server offer tasks."""


@tool
def shows(ctx: Context) -> list:
    """Whether the client shows apps."""
    return [ctx.shows_apps]


@dataclass
class Target:
    region: Annotated[str, Header("Region")]


@tool
def deploy(target: Target) -> str:
    """Deploy."""
    return target.region


@tool(meta={"ui": {"visibility": ["app"]}})
def redraw() -> None:
    """For the page alone."""


@tool(meta={"ui": {"visibility": ["app", "model"]}})
def zoom() -> None:
    """For both."""
