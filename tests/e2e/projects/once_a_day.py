from coldcall import tool


@tool(rate_limit="1/day")
def daily() -> str:
    """Run once a day."""
    return "ran"
