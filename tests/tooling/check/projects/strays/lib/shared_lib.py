import shared_policy  # noqa: F401

from coldcall import tool


@tool
def ping():
    """Not published."""


@tool
def adopted():
    """Published, since tools/main.py declares it too."""
