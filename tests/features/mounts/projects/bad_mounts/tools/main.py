from mcp.server.mcpserver import MCPServer

from coldcall import mount

server = MCPServer("one")
server.tool(name="add")(lambda: 1)

mount(server, publish=["ad"])
mount(server, publish="*")
mount(server, publish=["add"])
mount(MCPServer("empty"), publish="*")
mount(object(), publish="*")
mount(command=["no-such-program"], publish="*")
mount(command=["python", "-m", "no_such_module"], publish="*")
mount(command="a b", publish="*")
mount(server, url="https://a.example", publish="*")
mount(server, publish="add")
mount(server, publish="*", prefix="x", env={})
mount(server, publish={"add": {"group": ["a"]}})
mount(command=["python"], publish="*", secret_env={"A": "unset"})
