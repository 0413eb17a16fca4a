"""Tools that outlast their deadline."""

import asyncio
import sqlite3
import time
from dataclasses import dataclass

from coldcall import Call, ToolError, on_error, tool

db = sqlite3.connect(":memory:")
db.execute("create table rows (n)")
seen = []


@on_error
def note(call: Call, error: Exception):
    seen.append([type(error).__name__, isinstance(error, Exception)])
    if call.name == "explained":
        raise ToolError("The report is too large.")


def slow(function):
    return tool(description="Slow.")(function)


@slow
def transfer():
    try:
        db.execute("insert into rows values (1)")
        time.sleep(9)
    finally:
        time.sleep(0.3)
        db.rollback()


@slow
async def async_transfer():
    try:
        db.execute("insert into rows values (1)")
        await asyncio.sleep(9)
    finally:
        await asyncio.sleep(0.3)
        db.rollback()


@slow
async def blocking_transfer():
    transfer()


@slow
async def gathered_transfer():
    await asyncio.gather(asyncio.sleep(9), async_transfer())


@slow
async def grouped_transfer():
    async with asyncio.TaskGroup() as group:
        group.create_task(async_transfer())


def for_a_while():
    """Not for ever, so that a failing test ends."""
    end = time.monotonic() + 600
    return iter(lambda: time.monotonic() < end, False)


@slow
def swallows():
    for _ in for_a_while():
        try:  # noqa: SIM105
            time.sleep(1)
        except BaseException:
            pass


@slow
def swallows_twice():
    for _ in for_a_while():
        try:
            swallows()
        except BaseException:
            continue


@slow
async def async_swallows():
    for _ in for_a_while():
        try:
            await asyncio.sleep(1)
        except BaseException:
            continue


@slow
async def blocking_swallows():
    swallows_twice()


@slow
def cleans_up_for_ever():
    try:
        time.sleep(9)
    finally:
        time.sleep(9)


@slow
def pretends():
    try:
        time.sleep(9)
    except BaseException:
        return "done"


@slow
def explained():
    time.sleep(9)


@dataclass
class Slow:
    n: int

    def __post_init__(self):
        pretends()


@slow
def starts_late(slow: Slow):
    seen.append("started")


@slow
def imports():
    import once_only

    return once_only.READY


@tool
def report() -> dict:
    """Commit, as the next caller would."""
    db.commit()
    return {"rows": db.execute("select count(*) from rows").fetchone()[0], "seen": seen}
