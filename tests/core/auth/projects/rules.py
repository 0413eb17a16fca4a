from coldcall import tool


@tool(name="public", anonymous=True)
@tool(name="scoped", scopes=["a", "b"])
@tool(name="grouped", groups=["x", "y"])
@tool(name="both", scopes=["a"], groups=["x"])
@tool
def plain():
    """Run for whoever is admitted."""
    return "ran"
