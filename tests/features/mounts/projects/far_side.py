"""What the remote mount reaches: another coldcall."""

from typing import Annotated

from coldcall import Context, Header, tool


@tool
def deploy(region: Annotated[str, Header("Region")], ctx: Context) -> list[str]:
    """Deploy."""
    ctx.progress(1)
    return [region, ctx.protocol_version]


@tool
def ask(ctx: Context) -> str:
    """Ask."""
    return ctx.elicit("Name?", str).value
