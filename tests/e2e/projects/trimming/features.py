from coldcall import Context, ResourceLink, tool


@tool(rate_limit="5/minute")
def use_everything(ctx: Context) -> ResourceLink:
    """Shares a secret, by way of the store."""
    ctx.store.put("word", ctx.secret("word"))
    ctx.logger.info("used")
    return ctx.share(ctx.store.get("word"), "word.txt")


@tool(background=True)
def later() -> str:
    """Is queued."""
    return "done"
