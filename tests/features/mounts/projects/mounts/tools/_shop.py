"""A server of the official SDK, as somebody else wrote it. It can also be run as a command."""

import asyncio
import os
import sys
import time
from contextlib import asynccontextmanager

from mcp import MCPError, types
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import Context, MCPServer

lives, acts = [], []


@asynccontextmanager
async def lifespan(server):
    lives.append("began")
    yield {"life": len(lives)}


server = MCPServer("shop", lifespan=lifespan, log_level="CRITICAL")


@server.tool(title="Add", meta={"ours": 1})
async def add(a: int, b: int = 2) -> int:
    """Add."""
    return a + b


@server.tool()
async def who(ctx: Context) -> dict[str, object]:
    """Who is calling."""
    token = get_access_token()
    known = token and [token.subject, token.client_id, token.scopes, token.token]
    return {"caller": known, "pid": os.getpid(), **ctx.request_context.lifespan_context}


@server.tool()
async def environment() -> dict[str, str]:
    """Its environment."""
    return dict(os.environ)


@server.tool(structured_output=False)
async def report(ctx: Context) -> list:
    """Progress, and content that older clients lack."""
    await ctx.report_progress(1, 2, "half")
    return [types.ResourceLink(uri="shop://a", name="a")]


@server.tool()
async def misbehave(how: str) -> str:
    """Fail in some way."""
    if how == "error":
        raise MCPError(7, "No.", {"a": 1})
    if how == "block":
        time.sleep(9)
    if how == "exit":
        sys.exit(1)
    await asyncio.sleep(9)
    return "late"


@server.tool()
async def unpublished() -> str:
    """Not for callers."""
    return "hush"


@server.resource("shop://{+path}")
async def page(path: str) -> str:
    return f"page {path}"


@server.resource("shop://secret")
async def secret() -> str:
    return "hush"


@server.prompt()
async def greet(name: str) -> str:
    """Greet."""
    return f"Hello, {name}"


@server.completion()
async def complete(ref, argument, context):
    return types.Completion(values=[argument.value + "da"])


if __name__ == "__main__":
    server.run()
