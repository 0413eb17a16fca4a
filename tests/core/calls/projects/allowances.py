from coldcall import tool


@tool(name="default", anonymous=True)
@tool(name="free", rate_limit="none")
@tool(name="limited", rate_limit="50/day")
def answer():
    """Answer within the allowance."""
    return "ok"
