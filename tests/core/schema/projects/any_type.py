import sys

from coldcall import tool

# The test sets this before each build.
Kind, received = sys.under_test


@tool
def f(x: Kind) -> None:
    """Receive."""
    received.append(x)
