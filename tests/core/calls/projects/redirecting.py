import sys

from coldcall import tool


@tool
def redirect(path: str) -> None:
    """Fails before it has put the stream back."""
    sys.stdout = open(path, "w")  # noqa: SIM115
    raise RuntimeError
