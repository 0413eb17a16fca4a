from coldcall import (
    Call,
    Context,
    ResourceLink,
    ToolError,
    before_call,
    on_list,
    resource,
    tool,
)


@before_call
def guard(call: Call) -> None:
    if call.ctx.caller.subject == "banned":
        raise ToolError("No.")


def tickets(ctx: Context):
    if ctx.caller.subject == "unlucky":
        raise OSError("the password is hunter2")
    yield ResourceLink("ticket://vault", "Not theirs")
    for number in range(5):
        yield ResourceLink(f"ticket://{ctx.caller.subject}-{number}", size=number)


async def reports() -> list[ResourceLink]:
    return [ResourceLink("report://1")]


@resource("ticket://{id}", list=tickets, mime_type="text/plain")
def ticket(id: str) -> str:
    return id


@resource("report://{id}", list=reports, groups=["staff"])
def report(id: str) -> str:
    return id


@resource("ticket://vault", groups=["staff"])
def vault() -> str:
    return "gold"


@resource("docs://readme")
def readme() -> str:
    return "Read me."


@tool
def assign(queue: str) -> str:
    """Assign a ticket."""
    return queue


@on_list
def queues(ctx: Context, tool: dict) -> dict | None:
    if ctx.caller.subject == "renamer":
        return tool | {"name": "other"}
    if tool["name"] == "assign" and ctx.caller.subject == "ada":
        tool["inputSchema"]["properties"]["queue"]["enum"] = ["ada's"]
        tool["annotations"] = {"readOnlyHint": True}
    return None


@on_list
async def signed(ctx: Context, tool: dict) -> dict:
    return tool | {"description": f"{tool['description']} For {ctx.caller.subject}."}
