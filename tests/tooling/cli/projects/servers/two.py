from eager import server as third
from mcp.server.mcpserver import MCPServer

first = MCPServer("first")
second: MCPServer = MCPServer(third.name)
