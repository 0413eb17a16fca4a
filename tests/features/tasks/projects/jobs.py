import os
import signal
import time
from pathlib import Path

from coldcall import Context, tool

ROOT = Path(__file__).parents[1]


def count_a_run():
    with open(ROOT / "runs", "a") as file:
        file.write("ran ")


def meanwhile(*arguments):
    """A test replaces this with what should happen in the middle of a run."""
    raise NotImplementedError


@tool(name="safe", background=True, idempotent=True)
@tool(name="staff", background=True, groups=["staff"])
@tool(name="strict", background="required")
@tool(background=True)
def job(ctx: Context, text: str = "") -> dict[str, str]:
    """Return the text, and who sent it."""
    count_a_run()
    return {"text": text, "by": ctx.caller.subject or ""}


@tool(name="safe_pausing", background=True, idempotent=True)
@tool(background=True)
def pausing() -> None:
    """Let the test act during the run."""
    count_a_run()
    meanwhile()


@tool(background=True)
def reporting(ctx: Context) -> None:
    """Report progress twice, and tell the test what it should see each time."""
    ctx.progress(1, 4)
    meanwhile("1 of 4")
    ctx.progress(message="B")
    meanwhile("B")


@tool(background=True)
def watchful(ctx: Context) -> None:
    """Count a second run on learning of a cancellation."""
    count_a_run()
    meanwhile()
    if ctx.cancelled:
        count_a_run()


@tool(name="safe_slow", background=True, idempotent=True)
@tool(background=True)
def slow(seconds: int) -> None:
    """Sleep."""
    count_a_run()
    time.sleep(seconds)


@tool(background=True)
def dying() -> None:
    """Kill the worker."""
    count_a_run()
    os.kill(os.getpid(), signal.SIGKILL)


@tool(background=True, idempotent=True)
def dying_once() -> None:
    """Kill the first worker, and spare the next."""
    count_a_run()
    if not (ROOT / "died").exists():
        (ROOT / "died").touch()
        os.kill(os.getpid(), signal.SIGKILL)


@tool(background=True)
def hesitant(ctx: Context) -> None:
    """Ask during the run."""
    ctx.elicit("Go on?")


def name(ctx):
    return ctx.elicit("Name?", str).value


@tool(background=True, confirm="Sure?", ask_first=name)
def asking(ctx: Context) -> str:
    """Ask before the run and during it."""
    count_a_run()
    return f"{name(ctx)} is {ctx.elicit('Age?', int).value}"


@tool(rate_limit="50/day")
def limited() -> str:
    """Need the table to count calls."""
    return "ok"
