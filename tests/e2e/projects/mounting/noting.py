"""Its lifespan holds notes. SDK 1 enters it for each session, and SDK 2 once."""

from contextlib import asynccontextmanager

try:
    from mcp.server.mcpserver import Context, MCPServer
except ImportError:
    from mcp.server.fastmcp import Context
    from mcp.server.fastmcp import FastMCP as MCPServer

ended = []


@asynccontextmanager
async def lifespan(server):
    yield (notes := [])
    ended.extend(notes)


server = MCPServer("notes", lifespan=lifespan)


@server.tool()
def note(text: str, ctx: Context) -> str:
    """Add a note. Returns the notes, and those of the lifespans that have ended."""
    (notes := ctx.request_context.lifespan_context).append(text)
    return "".join(notes) + "/" + "".join(ended)
