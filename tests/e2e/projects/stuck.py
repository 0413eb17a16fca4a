import asyncio
import os
import socket
import subprocess
import time

from coldcall import tool

BORN = os.urandom(8).hex()


@tool
def process() -> str:
    """Which process this is."""
    return BORN


@tool
def litter() -> list[int]:
    """Leaves a process, and a socket as C code would open it. Returns the id and the port."""
    listener = socket.create_server(("127.0.0.1", 0))
    listener.set_inheritable(True)
    child = subprocess.Popen(["/bin/sleep", "60"], start_new_session=True)
    return [child.pid, listener.getsockname()[1], listener.detach()]


@tool
async def threads() -> None:
    """Fills every thread for good."""
    await asyncio.gather(*(asyncio.to_thread(time.sleep, 3600) for _ in range(40)))


@tool
def swallows() -> None:
    """Catches everything, twice over."""
    while True:
        try:
            while True:
                try:
                    time.sleep(9)
                except BaseException:
                    continue
        except BaseException:
            continue


@tool
def sums(delay: float) -> int:
    """The deadline falls during the import."""
    time.sleep(delay)
    import numpy

    return int(numpy.arange(4).sum())
