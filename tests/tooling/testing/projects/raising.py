from coldcall import ToolError, tool


@tool
def now() -> float:
    """Fails."""
    return 1 / 0


@tool
async def awaited() -> float:
    """Fails."""
    return 1 / 0


@tool(background=True)
def later() -> float:
    """Fails."""
    return 1 / 0


@tool
def refuses() -> str:
    """Fails on purpose."""
    raise ToolError("no")
