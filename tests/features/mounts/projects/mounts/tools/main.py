from coldcall import Call, after_call, before_call, mount, tool

from ._shop import server

mount(server, publish=["add", "who", "report", "misbehave", "shop://{+path}", "greet"])
mount(server, prefix="staff_", publish={"add": {"groups": ["staff"], "description": "Ours."}})
mount(server, prefix="careful_", publish={"add": {"confirm": "Add {a} and {b}?"}})
mount(server, prefix="worded_", publish={"add": {"confirm": lambda a: None if a else "Zero?"}})
mount(server, prefix="daily_", rate_limit="1/day", publish=["add"])
mount(server, prefix="later_", background=True, publish=["who"])


@tool
def native() -> str:
    """Beside them."""
    return "native"


@before_call
def double(call: Call):
    if call.name == "staff_add":
        call.arguments["a"] *= 2


@after_call
def mark(call: Call, result):
    if call.name == "staff_add":
        result.content.append("checked")
