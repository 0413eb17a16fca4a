from coldcall import tool


@tool(background=True)
def job():
    """Run as a task."""
