from coldcall import tool


@tool(input_schema={"type": "object"}, confirm=lambda ctx: f"Sure, {ctx.caller.subject}?")
def anything(**arguments) -> str:
    """Takes any arguments."""
    return "done"


@tool(confirm=lambda ctx: f"In {ctx}?")
def named(ctx: str) -> str:
    """Has a parameter of that name."""
    return "done"
