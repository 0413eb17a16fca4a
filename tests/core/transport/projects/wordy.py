from coldcall import Context, tool


@tool
def wordy(ctx: Context, sizes: list[int]) -> str:
    """Log one message of each size."""
    for size in sizes:
        ctx.log_to_client("x" * size)
    return "done"
