import asyncio
import os
import time
from enum import Enum

from coldcall import Context, ToolError, tool

AT_IMPORT = os.environ.get("LOOP_WORD", "unset")


class Code(Enum):
    BOND = "007"


@tool
def echo(
    text: str = "",
    note: str | None = None,
    code: Code | None = None,
    count: int = 0,
    flag: bool = False,
    items: list[int] | None = None,
    table: dict[str, int] | None = None,
) -> dict:
    """Returns what it was given."""
    return {name: value for name, value in locals().items() if value}


@tool
def claims(ctx: Context) -> dict:
    """Who calls."""
    return {"subject": ctx.caller.subject, "claims": dict(ctx.caller.claims)}


@tool(description=f"Says {AT_IMPORT}.")
def word() -> str:
    return f"{AT_IMPORT} {os.environ.get('LOOP_WORD')}"


@tool
def key(ctx: Context) -> str:
    """A secret."""
    return ctx.secret("api-key")


@tool
def pause(ctx: Context) -> str:
    """Stops in the debugger."""
    half = 21
    breakpoint()
    return f"resumed {half} {ctx.seconds_left > 0}"


@tool
async def pause_async(ctx: Context) -> str:
    """Stops in the debugger."""
    half = 21
    breakpoint()
    await asyncio.sleep(0.01)
    return f"resumed {half} {ctx.seconds_left > 0}"


@tool(background=True)
def slow(fail: bool = False) -> str:
    """Outlasts the first answer."""
    time.sleep(0.2)
    if fail:
        raise ToolError("it went wrong")
    return "finished"


@tool(background=True)
def asking(ctx: Context) -> str:
    """Asks from the worker."""
    return f"agreed {ctx.elicit('Go on?').action}"
