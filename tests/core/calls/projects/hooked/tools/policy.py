from coldcall import ToolError, after_call, before_call, on_error


@before_call
async def tenancy(call):
    if call.ctx.caller.subject == "eve":
        raise ToolError(f"No {call.kind} {call.name} for you.")
    call.ctx.state["plan"] = "gold"
    if "tenant" in call.arguments:
        call.arguments["tenant"] = call.ctx.caller.subject


@after_call
def redact(call, result):
    return result.replace("4111", "****")


@on_error
def translate(call, error):
    if isinstance(error, ZeroDivisionError):
        raise ToolError("Translated.")
