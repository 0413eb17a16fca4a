from coldcall import resource, tool


@tool
def echo(items: list[str] = ()) -> list[str]:
    """Echo."""
    return items


@resource("x://{word}")
def word(word: str) -> str:
    return word
