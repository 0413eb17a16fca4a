from coldcall import tool


@tool(scopes=["orders.read"], groups="*")
def orders():
    """List the orders."""
