from mcp.server.mcpserver import MCPServer

from coldcall import Call, ToolError, before_call, mount

server = MCPServer("store")


@server.tool()
def purge(dry_run: bool) -> str:
    """Delete everything."""
    return "kept" if dry_run else "deleted"


@before_call
def only_dry_runs(call: Call):
    if not call.arguments["dry_run"]:
        raise ToolError("Only a dry run.")


mount(server, publish="*")
