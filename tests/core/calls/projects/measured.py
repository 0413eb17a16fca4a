from typing import Any

from coldcall import Call, Context, before_call, resource, tool

seen: list[Any] = []


@before_call
def look(call: Call) -> None:
    seen[:] = call.hints, dict(call.meta)
    call.meta.clear()


@tool(read_only=True, open_world=False, meta={"team": "sales"})
def hints() -> dict[str, Any]:
    """What the hook saw."""
    return {"seen": seen}


@tool
def measure(metrics: list[list[Any]], fields: dict[str, Any], ctx: Context) -> None:
    """Adds to the record."""
    ctx.audit(**fields)
    for metric in metrics:
        ctx.metric(*metric)


@resource("notes://all")
def notes(ctx: Context) -> str:
    """Has no tool to count under."""
    ctx.metric("Reads")
    return str(seen[0])
