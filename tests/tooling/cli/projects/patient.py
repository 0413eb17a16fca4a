from coldcall import tool


@tool
def pulse():
    """Give the doctor a tool to list."""
    return 1
