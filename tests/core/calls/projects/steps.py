import time

from coldcall import after_call, before_call, on_error, prompt, tool


@tool(name="other", rate_limit="1/day", anonymous=True)
@tool(name="confirmed", rate_limit="1/day", confirm="Sure?")
@tool(name="queued", rate_limit="1/day", background=True)
@tool(rate_limit="1/day", anonymous=True)
def limited() -> str:
    """Answer once a day."""
    return "ok"


@tool
def secret() -> str:
    """Say what a hook removes."""
    return "hush"


@tool
def stuck() -> None:
    """Outlast the deadline."""
    time.sleep(5)


@prompt(complete={"topic": lambda typed: stuck()})
def write(topic: str) -> str:
    """Complete too slowly."""
    return topic


@tool
def seen(marks: str) -> str:
    """Show which hooks ran."""
    return marks


@before_call
def mark(call):
    if call.name == "seen":
        call.arguments["marks"] += "a"


@before_call
def mark_again(call):
    if call.name == "seen":
        call.arguments["marks"] += "b"


@after_call
def redact(call, result):
    return "" if result == "hush" else None


@on_error
def pass_on(call, error):
    raise error
