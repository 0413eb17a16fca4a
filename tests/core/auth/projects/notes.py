from coldcall import Context, tool


@tool
def who(ctx: Context) -> list:
    """Name the caller's scopes and groups."""
    return [ctx.caller.scopes, ctx.caller.groups]


@tool(scopes=["notes.write"])
def write() -> None:
    """Write a note."""


@tool
def password(ctx: Context) -> str:
    """Read a secret."""
    return ctx.secret("password")
