from coldcall import Context, tool


@tool
def who(ctx: Context) -> list:
    """Describe the caller."""
    return [ctx.caller.subject, ctx.caller.client_id, ctx.caller.scopes, ctx.caller.groups]


@tool(scopes=["read", "write"])
def edit() -> None:
    """Need two scopes."""
