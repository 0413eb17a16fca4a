class Header:
    """In `Annotated`, has clients copy an argument into the header `Mcp-Param-<name>`."""

    def __init__(self, name: str) -> None:
        self.name = name
