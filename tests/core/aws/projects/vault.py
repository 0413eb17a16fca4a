from coldcall import Context, tool


@tool
def read(name: str, ctx: Context, fresh: bool = False) -> str:
    """Read a secret."""
    return ctx.secret(name, fresh=fresh)
