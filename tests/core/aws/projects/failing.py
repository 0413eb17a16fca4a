import time
from datetime import date

from coldcall import Context, ToolError, tool


@tool
def book(day: date, seats: int, ctx: Context, how: str = "") -> str:
    """Book."""
    if how == "slowly":
        time.sleep(5)
    if how == "dearly":
        ctx.limit("all", "0/day")
    if how in ("badly", "wrongly"):
        raise (ToolError if how == "badly" else OSError)("No.")
    return "x" * 9999 if how == "at length" else "booked"


@tool(input_schema={"type": "object", "properties": {"a": {}, "b": {}}, "required": ["a"]})
def written(**arguments) -> str:
    """Has a schema of its own."""
    return "ok"


@tool(background=True)
def later() -> str:
    """Later."""
    return "done"
