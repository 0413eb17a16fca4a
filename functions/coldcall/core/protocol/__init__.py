"""MCP messages in, messages out. Nothing here knows of HTTP, Lambda, AWS or the user's code."""
