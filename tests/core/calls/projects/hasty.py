import asyncio
import sqlite3
from types import SimpleNamespace

from coldcall import Call, NotFound, before_call, on_error, per_instance, tool

sent = []


@before_call
def veto(call: Call):
    return call.arguments.get("verdict")


@tool
def vetoed(verdict: bool | str) -> None:
    """Its hook returns what it is given."""
    sent.append("vetoed")


@tool
async def notify(seconds: float, how: str = "task") -> str:
    """Returns before it has sent."""

    async def send():
        await asyncio.sleep(seconds)
        assert how != "failing"
        sent.append(how)

    if how == "timer":
        asyncio.get_running_loop().call_later(seconds, sent.append, how)
    else:
        notify.task = asyncio.create_task(send())
    if how == "cancelled":
        notify.task.cancel()
    await asyncio.sleep(0.01 * (seconds == 0))
    return "Sent"


class Ledger:
    __slots__ = ("db",)

    def __init__(self):
        self.db = sqlite3.connect(":memory:")
        self.db.execute("create table debits (n)")


@per_instance
def ledger():
    return SimpleNamespace(books={"main": Ledger()})


@on_error
def write_down(call: Call, error: Exception):
    if call.arguments.get("then") == "audit":
        ledger().books["main"].db.commit()


@tool
def debit(then: str) -> int:
    """Writes a row, and counts the rows."""
    db = ledger().books["main"].db
    db.execute("insert into debits values (1)")
    if then == "close":
        db.close()
    if then in ("fail", "audit", "close"):
        raise NotFound("No such payee.")
    if then == "commit":
        db.commit()
    return db.execute("select count(*) from debits").fetchone()[0]
