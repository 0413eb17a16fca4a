from coldcall import Context, prompt, tool

runs = []


@tool(name="later", confirm="Pay?", background=True)
@tool(name="soft", confirm="Pay?", confirm_fallback=True)
@tool(confirm="Pay?")
def confirmed() -> str:
    """Pay."""
    runs.append("paid")
    return "paid"


@prompt
@tool
def asked(ctx: Context) -> str:
    """Pay."""
    ctx.elicit("How much?", int)
    runs.append("paid")
    return "paid"


@tool(confirm="Pay?")
def twice(ctx: Context) -> str:
    """Two rounds of questions."""
    return asked(ctx)


@tool(confirm="Pay?")
def failing() -> None:
    """It fails when it has acted."""
    runs.append("paid")
    raise RuntimeError
