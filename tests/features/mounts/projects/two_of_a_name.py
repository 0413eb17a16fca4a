from mcp.server.mcpserver import MCPServer

from coldcall import mount

server = MCPServer("two")
server.tool(name="report")(lambda: "")
server.prompt(name="report")(lambda: "")

mount(server, publish={"report": {"anonymous": True}})
