"""Publishes what an existing MCP server has: a server object, a command or a URL."""
