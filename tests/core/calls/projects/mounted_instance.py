from mcp.server.mcpserver import MCPServer

from coldcall import mount, per_instance

server = MCPServer("counter")


@per_instance
def calls() -> list[bool]:
    return []


@server.tool()
def count(fail: bool) -> int:
    """How many calls this client has seen."""
    calls().append(fail)
    assert not fail
    return len(calls())


mount(server, publish="*")
