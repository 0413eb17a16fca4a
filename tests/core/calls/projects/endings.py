"""Tools that each end a call in one way, and a probe for whatever they might leave behind."""

import asyncio
import contextvars
import decimal
import sys
import time
from contextlib import suppress

from aws_lambda_powertools import Logger

from coldcall import Call, Context, ToolError, before_call, on_error, tool

log = Logger(service="demo")
log.append_keys(release="7")
user = contextvars.ContextVar("user", default="nobody")
marked = contextvars.ContextVar("marked", default="no")
decimal.getcontext().prec = 20
late = []


@before_call
def mark(call: Call):
    if call.name != "probe":
        marked.set("yes")


@on_error
def mark_again(call: Call, error: Exception):
    user.set("ann")


def litter(ctx):
    user.set("ann")
    decimal.getcontext().prec = 3
    ctx.logger.append_keys(email="ann")
    ctx.logger.setLevel("DEBUG")
    log.append_keys(order="A-1")
    log.thread_safe_append_keys(cart="C-1")
    print("x", end="")


def litter_the_loop(ctx):
    async def wake():
        await asyncio.sleep(0.02)
        late.append("task")
        ctx.logger.info("late")

    litter(ctx)
    asyncio.get_running_loop().call_later(0.02, late.append, "timer")
    return asyncio.create_task(wake())


def ending(function):
    return tool(description="Ends.")(function)


@ending
def returns(ctx: Context):
    litter(ctx)


@ending
def raises(ctx: Context):
    litter(ctx)
    raise ValueError


@ending
def exits(ctx: Context):
    litter(ctx)
    sys.stdout = None
    sys.exit(3)


@ending
def asks(ctx: Context):
    litter(ctx)
    ctx.elicit("Go on?")


@ending
def overruns(ctx: Context):
    litter(ctx)
    time.sleep(9)


@ending
def closes_the_loop():
    loop = asyncio.get_event_loop()
    loop.run_until_complete(asyncio.sleep(0))
    loop.run_until_complete(loop.shutdown_default_executor())
    loop.stop()
    loop.close()


@ending
def runs_its_own_loop():
    asyncio.run(asyncio.sleep(0))


@ending
async def async_returns(ctx: Context):
    await litter_the_loop(ctx)
    late.clear()


@ending
async def async_raises(ctx: Context):
    litter_the_loop(ctx)
    raise ToolError("No.")


@ending
async def async_asks(ctx: Context):
    litter_the_loop(ctx)
    ctx.elicit("Go on?")


@ending
async def async_overruns(ctx: Context):
    litter(ctx)
    await asyncio.sleep(9)


@ending
async def async_blocks(ctx: Context):
    litter_the_loop(ctx)
    time.sleep(9)


@ending
async def fills_the_threads():
    await asyncio.gather(*(asyncio.to_thread(time.sleep, 3) for _ in range(40)))


@ending
async def abandons_the_threads():
    with suppress(TimeoutError):
        await asyncio.wait_for(fills_the_threads(), 0.05)


@ending
async def leaves_a_stubborn_task():
    async def stubborn():
        for _ in range(200):
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(0.01)
            if marked.get() == "yes" and probing:
                late.append("stubborn")

    held.append(asyncio.create_task(stubborn()))
    await asyncio.sleep(0)


held, probing = [], []


@tool
async def probe() -> dict:
    """What the next caller finds."""
    probing.append(True)
    await asyncio.to_thread(time.sleep, 0.04)
    probing.clear()
    log.debug("hidden")
    log.info("probe")
    return {
        "variables": [user.get(), marked.get(), decimal.getcontext().prec],
        "keys": {k: v for k, v in log.get_current_keys().items() if k in KEYS}
        | log.thread_safe_get_current_keys(),
        "level": log.log_level,
        "late": late,
    }


KEYS = ("release", "email", "order", "request_id")
