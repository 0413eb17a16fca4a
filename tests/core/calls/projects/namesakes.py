from coldcall import prompt, tool


@tool(name="write")
def act() -> str:
    """Share a name with a prompt."""
    return "tool"


@prompt(complete={"topic": lambda typed: ["tea"]})
def write(topic: str) -> str:
    """Share a name with a tool."""
    return topic
