import asyncio
import contextlib
import time
from typing import Annotated

from msgspec import Meta

from coldcall import ProtocolError, ToolError, tool

# Named, so that only the message has it and no line of a traceback does.
SECRET = "password"


@tool
def fine() -> str:
    "Fine."
    return "fine"


@tool
def refuse() -> None:
    """Fail."""
    raise ToolError("No stock.")


@tool
def protocol_error() -> None:
    """Fail."""
    raise ProtocolError("No.", code=7, data=[1])


@tool
def value_error() -> None:
    """Fail."""
    raise ValueError(SECRET)


@tool
def system_exit() -> None:
    """Fail."""
    raise SystemExit(SECRET)


@tool
def keyboard_interrupt() -> None:
    """Fail."""
    raise KeyboardInterrupt(SECRET)


@tool
def sleep() -> None:
    """Overrun."""
    time.sleep(9)


@tool
def catch_exceptions() -> None:
    """Overrun."""
    while True:
        with contextlib.suppress(Exception):
            time.sleep(9)


@tool
def catch_everything() -> None:
    """Overrun."""
    try:
        time.sleep(9)
    except BaseException:
        time.sleep(9)


async def nap():
    await asyncio.sleep(0.3)
    woke.append(1)


woke, lock = [], asyncio.Lock()


@tool
async def wait(seconds: float) -> int:
    "Wait."

    async def hold():
        async with lock:
            await asyncio.sleep(seconds)

    await asyncio.gather(hold(), hold(), *([nap()] if seconds > 1 else []))
    return len(woke)


@tool
async def grouped() -> None:
    "Grouped."

    async def refuse():
        raise ToolError("No.")

    async with asyncio.TaskGroup() as group:
        group.create_task(refuse())


@tool
async def hasty() -> None:
    "Fails while its other task runs."
    await asyncio.gather(nap(), asyncio.to_thread(int, "x"))


@tool
def match(text: Annotated[str, Meta(pattern="^(?a:a+)+$")]) -> None:
    "Match."
