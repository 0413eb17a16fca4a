from coldcall import Context, tool


@tool
def swapped(ctx: Context) -> None:
    """Gives the name first."""
    ctx.share("a.csv", b"abc")
