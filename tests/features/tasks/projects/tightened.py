import os

from coldcall import tool


@tool(background=True, groups=os.environ["GROUPS_TODAY"].split() or "*")
def job() -> None:
    """Need the groups that this deployment names."""
