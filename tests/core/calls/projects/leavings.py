"""Less usual ways to leave something behind, or to clean up."""

import asyncio
import contextvars
import io
import sys
import time
import traceback

from coldcall import Call, Context, before_call, on_error, tool

tenant = contextvars.ContextVar("tenant", default="nobody")
seen = []


@before_call
async def choose(call: Call):
    if "hooked" in call.name:
        tenant.set("acme")


@on_error
async def note(call: Call, error: Exception):
    await asyncio.sleep(0)
    seen.append(type(error).__name__)


def case(function):
    return tool(description="A case.")(function)


@case
def hooked():
    return tenant.get()


@case
async def async_hooked():
    return tenant.get()


@case
async def breaks_out_of_a_generator():
    async def rows():
        try:
            yield 1
        finally:
            await asyncio.sleep(0.01)
            seen.append("rolled back")

    async for _ in rows():
        break


@case
async def blocks_in_a_transaction():
    try:
        time.sleep(9)
    finally:
        await asyncio.sleep(0.01)
        seen.append("rolled back")


@case
async def blocks_in_a_child():
    await asyncio.gather(blocks_in_a_transaction())


async def later():
    await asyncio.sleep(0.02)
    seen.append("late")


@case
async def makes_a_task_itself():
    asyncio.Task(later())


@case
def schedules_from_outside_the_loop():
    asyncio.run_coroutine_threadsafe(later(), asyncio.get_event_loop())


@case
async def marks_a_pool_thread():
    await asyncio.get_running_loop().run_in_executor(None, tenant.set, "ann")


@case
def wraps_standard_output():
    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")


@case
async def report():
    await asyncio.sleep(0.04)
    return [*seen, await asyncio.get_running_loop().run_in_executor(None, tenant.get)]


@case
def depth():
    return [sum("/coldcall/" in frame.filename for frame in traceback.extract_stack())]


@case
async def async_depth():
    return depth()


@tool(confirm="Sure?", confirm_fallback=True)
def delete(ctx: Context) -> str:
    """Delete."""
    return "gone"
