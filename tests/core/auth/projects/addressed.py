from coldcall import Context, tool


@tool
def address(ctx: Context) -> str:
    """Says the caller's address."""
    return repr(ctx.caller.email)


@tool(background=True)
def address_later(ctx: Context) -> str:
    """Says it from the worker."""
    return repr(ctx.caller.email)
