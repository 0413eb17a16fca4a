from mcp.server.mcpserver import MCPServer

app = MCPServer("notes")


@app.tool()
def read_note(name: str) -> str:
    """Read a note."""
    return f"The note {name}."


def create(name):
    made = MCPServer("named")
    made.tool(name="named", description="Say the name.")(lambda: name)
    return made


if __name__ == "__main__":
    app.run()
