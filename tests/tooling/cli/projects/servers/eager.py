from mcp.server.mcpserver import MCPServer

server = MCPServer("eager")
server.run()
