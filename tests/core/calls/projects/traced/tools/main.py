from opentelemetry import trace

from coldcall import NotFound, ToolError, prompt, resource, tool


@tool
async def work(fail: bool = False) -> str:
    """Has a span of its own."""
    with trace.get_tracer("mine").start_as_current_span("query"):
        pass
    if fail:
        raise ToolError("private words")
    return "done"


@resource("notes://{name}")
def note(name: str) -> str:
    """Is never there."""
    raise NotFound


@prompt
def greet() -> str:
    """Says hello."""
    return "Hello"
