import asyncio
import signal

from coldcall import tool


@tool
async def nap(seconds: float) -> str:
    """Nap."""
    await asyncio.sleep(seconds)
    return "awake"


@tool(name="interrupted_job", background=True)
@tool
def interrupted() -> None:
    """Ctrl-C arrives while it runs."""
    signal.raise_signal(signal.SIGINT)
