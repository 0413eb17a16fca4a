import os
import time
from pathlib import Path

from coldcall import Context, tool


@tool(groups=["staff"], scopes=["read"])
def who(ctx: Context) -> str:
    """Who."""
    return ctx.caller.subject


@tool
def meet(folder: str) -> int:
    """Return once three calls are here together."""
    Path(folder, str(os.getpid())).touch()
    while len(os.listdir(folder)) < 3:
        time.sleep(0.01)
    return os.getpid()


@tool
def die() -> None:
    """Die."""
    os._exit(1)
