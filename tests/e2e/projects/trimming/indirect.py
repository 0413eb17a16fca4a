from coldcall import tool


@tool
def reach() -> str:
    """Leaves AWS to a package."""
    import shelf

    return shelf.service()
