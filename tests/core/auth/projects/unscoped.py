from coldcall import tool


@tool
def who() -> str:
    """Answer anyone who is admitted."""
    return "admitted"
