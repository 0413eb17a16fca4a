"""A server whose names and templates overlap, and which keeps things between calls."""

import asyncio
import sys

from mcp import types
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import MCPServer

server = MCPServer("bank", log_level="CRITICAL")
lock, left = asyncio.Lock(), []


@server.tool()
def pay(amount: int, dry_run: bool = False) -> str:
    return f"{'tried' if dry_run else 'paid'} {amount}"


@server.tool()
def report() -> str:
    return "the tool"


@server.prompt(name="report")
def report_prompt() -> str:
    return "the prompt"


@server.resource("db://admin/{key}")
def admin(key: str) -> str:
    return "admin"


@server.resource("db://audit/{key}")
def audit(key: str) -> str:
    return "audit"


@server.resource("db://{table}/schema")
def schema(table: str) -> str:
    return "schema"


@server.resource("db://{+anything}")
def rest(anything: str) -> str:
    return "rest"


@server.completion()
async def complete(ref, argument, context):
    return types.Completion(values=["admin", "audit", "orders"])


@server.tool()
async def contend() -> int:
    """How many of the tasks that were left still run. Waiting binds a lock to its loop."""

    async def hold():
        async with lock:
            await asyncio.sleep(0.02)

    await asyncio.gather(hold(), hold())
    return sum(not task.done() for task in left)


@server.tool()
async def leave(seconds: float, fail: bool = False) -> str:
    async def later():
        await asyncio.sleep(seconds)
        sys.exit(1)

    left.append(asyncio.create_task(later()))
    return sys.exit(1) if fail else "left"


@server.tool()
def sub() -> str:
    return get_access_token().claims["sub"]
