from coldcall import resource, tool


@resource("ui://charts")
def charts(): ...


@resource("ui://maps/{name}")
def maps(name: str): ...


@tool(name="fixed", meta={"ui": {"resourceUri": "ui://charts"}})
@tool(name="templated", meta={"ui": {"resourceUri": "ui://maps/rome"}})
@tool(name="mistyped", meta={"ui": {"resourceUri": "ui://chart"}})
@tool(name="flat", meta={"ui/resourceUri": "ui://maps"})
def show():
    """Show."""
