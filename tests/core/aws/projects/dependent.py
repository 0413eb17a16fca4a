from coldcall import Context, tool


@tool
def plain() -> str:
    """Need no service."""
    return "ran"


@tool(rate_limit="5/hour")
def limited() -> str:
    """Need the table."""
    return "ran"


@tool(background=True)
def job() -> None:
    """Need the table and the queue."""


@tool
def secret(ctx: Context) -> str:
    """Need Secrets Manager."""
    return ctx.secret("word")


@tool
def remember(ctx: Context) -> str:
    """Need the table of lasting data."""
    return ctx.store.get("note", "ran")


@tool
def hand_over(ctx: Context) -> str:
    """Need the bucket."""
    return ctx.share("text", "a.txt").uri
