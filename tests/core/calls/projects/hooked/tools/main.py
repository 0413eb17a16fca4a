from coldcall import Context, resource, tool


@tool(name="later", background=True)
@tool
def orders(ctx: Context, tenant: str = "", fail: bool = False) -> str:
    """Orders."""
    return f"{tenant} {ctx.state['plan']} card 4111 {1 // (not fail)}"


@resource("x://card")
def card() -> str:
    return "4111"
