import os

from coldcall import Call, Context, ToolError, before_call, tool

refused, during = [], []


@before_call
def policy(call: Call):
    if call.reads_result and call.arguments.get("report") in refused:
        raise ToolError("Not any more.")


@tool(background=True, groups=os.environ.get("GROUPS_TODAY", "").split() or "*")
def job(report: str, ctx: Context, heeds: bool = False) -> str:
    """Stores something."""
    for act in during:
        act()
    if heeds and ctx.cancelled:
        return "stopped"
    ctx.store.put("report", report)
    return "classified"
