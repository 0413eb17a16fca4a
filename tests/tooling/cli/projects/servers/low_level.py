"""A low-level server of SDK 1."""

from mcp import types
from mcp.server.lowlevel import Server

app = Server("shouting")


@app.list_tools()
async def list_tools():
    schema = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
    return [types.Tool(name="shout", description="Shout a word.", inputSchema=schema)]


@app.call_tool()
async def call_tool(name, arguments):
    return [types.TextContent(type="text", text=arguments["word"].upper())]
