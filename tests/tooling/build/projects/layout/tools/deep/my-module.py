from pathlib import Path

from coldcall import tool

from .._shared import WORD


@tool
def deep() -> str:
    """Doc."""
    return WORD + Path(__file__).with_name("data.txt").read_text()
