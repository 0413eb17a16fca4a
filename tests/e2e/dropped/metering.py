from coldcall import Context, tool


@tool
def metered(ctx: Context) -> str:
    """Spends from a quota."""
    ctx.limit("acme", "50/year", cost=2)
    return "spent"
