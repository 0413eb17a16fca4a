import os

from coldcall import tool

WORD = os.environ["LOOP_WORD"]


@tool(read_only=True)
def word() -> str:
    """Says the word."""
    return WORD
