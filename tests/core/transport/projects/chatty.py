from coldcall import Context, tool


@tool
def chatty(ctx: Context, count: int = 2) -> str:
    """Report progress and log at each step."""
    for n in range(count):
        ctx.progress(n + 1, count, "a\n\ndata: b")
        ctx.progress(0)
        ctx.log_to_client({"n": n}, "warning" if n else "debug")
    return "done"
