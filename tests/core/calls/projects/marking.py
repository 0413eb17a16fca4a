from coldcall import Context, tool


@tool
def who(ctx: Context, mark: str) -> str:
    """Who."""
    if mark.endswith("00"):
        ctx.logger.append_keys(**{mark: ctx.caller.subject})
        ctx.logger.info(mark)
    return ctx.caller.subject + mark
