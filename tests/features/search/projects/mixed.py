from mcp.server.mcpserver import MCPServer

from coldcall import mount, openapi

server = MCPServer("sums")


@server.tool()
def double(number: int) -> int:
    """Multiply by two."""
    return number * 2


@server.tool()
def halve(number: int) -> float:
    """Divide by two."""
    return number / 2


mount(server, publish={"double": {"pinned": True}, "halve": {}})
openapi(
    "orders.yaml",
    base_url="https://orders.example",
    publish={
        "GET /orders": {"name": "list_orders", "description": "List orders."},
        "DELETE /orders/{id}": {"name": "drop_order", "description": "Drop one.", "pinned": True},
    },
)
