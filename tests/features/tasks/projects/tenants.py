import asyncio
import os
from decimal import Decimal

from coldcall import Context, ProtocolError, tool

runs, meanwhile = [], []


@tool(name=os.environ.get("AUDIT_NAME", "audit_log"), background=True, scopes=["audit"])
def audit_log() -> str:
    """Closed."""
    return "hush"


@tool(background=True)
def job(size: int = 0) -> str:
    """Open."""
    runs.append("job")
    while meanwhile:
        meanwhile.pop()()
    return "x" * size


@tool(name="refuse_now")
@tool(background=True)
def refuse(data: str) -> None:
    """Refuse."""
    odd = {"decimal": {"a": Decimal("1.5")}, "object": object(), "large": "x" * 7_000_000}
    raise ProtocolError("no \ud800" if data == "decimal" else "no", data=odd[data])


@tool(name="daily_job", background=True, rate_limit="1/day")
@tool(rate_limit="1/day")
def daily() -> str:
    """Limited."""
    return "ok"


@tool
def ask(ctx: Context) -> str:
    """Two questions."""
    return ctx.elicit("First?", str).value + ctx.elicit("Second?", str).value


@tool
async def ask_together(ctx: Context) -> list:
    """Two questions, where an exception becomes a value."""

    async def one(words):
        return ctx.elicit(words, str).value

    answers = await asyncio.gather(one("First?"), one("Second?"), return_exceptions=True)
    runs.append("acted")
    return answers


@tool
def ask_and_swallow(ctx: Context) -> str:
    """A question under a bare except."""
    try:
        return ctx.elicit("First?", str).value
    except BaseException:
        return "unasked"


@tool(confirm="Delete?", confirm_fallback=True)
def delete(ctx: Context, roots: bool = False) -> str:
    """Delete."""
    return f"deleted {len(ctx.roots())}" if roots else "deleted"


@tool(background=True, rate_limit="2/hour")
def quote(ctx: Context) -> list:
    """Work, and then ask."""
    runs.append("quote")
    ctx.elicit("How many?", int)
    return [ctx.caller.claims.get("role"), sorted(ctx.caller.groups)]
