import os

from coldcall import Call, Context, before_call, tool


@before_call
def meter(call: Call) -> None:
    if call.name != "spend":
        call.ctx.limit("calls", "2/month")


@tool
def spend(key: str, rate: str, ctx: Context, cost: int = 1) -> str:
    """Spend."""
    ctx.limit(key, rate, cost)
    return "spent"


@tool(confirm="Sure?", background=True, idempotent=True)
def slowly(ctx: Context) -> str:
    """Runs four times for one call."""
    ctx.limit("work", "2/month")
    return ctx.elicit("Name?", str).value or ""


@tool(confirm="Sure?", confirm_fallback=True)
def wipe() -> str:
    """Wipe."""
    return "wiped"


@tool(confirm=lambda: os.environ.get("QUESTION"), background=True)
def sometimes() -> None:
    """Asks only while there is a question."""
