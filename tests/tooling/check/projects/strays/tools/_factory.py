"""Only this text looks like a declaration:

@tool
"""

from coldcall import tool


def publish():
    @tool
    def made():
        """Published by the module that calls this."""
