"""A server of both eras, with a tool for each way of asking. It can also be run as a command."""

import sys

from mcp import MCPError, types
from mcp.server.mcpserver import Context, MCPServer
from pydantic import BaseModel

server = MCPServer("asker", log_level="CRITICAL")


class Name(BaseModel):
    name: str


@server.tool()
async def waits(ctx: Context) -> str:
    return (await ctx.elicit("Who?", Name)).data.name


@server.tool()
async def returns(ctx: Context) -> str | types.InputRequiredResult:
    if ctx.input_responses:
        return ctx.input_responses["who"].content["name"]
    form = types.ElicitRequestFormParams(message="Who?", requested_schema=Name.model_json_schema())
    return types.InputRequiredResult(input_requests={"who": types.ElicitRequest(params=form)})


@server.tool()
async def samples(ctx: Context) -> str:
    """Over HTTP this question goes on the session's stream, and not on the request's."""
    hello = types.SamplingMessage(role="user", content=types.TextContent(text="Hello"))
    return (await ctx.session.create_message([hello], max_tokens=5)).content.text


@server.tool()
async def sends_away() -> str:
    raise MCPError(-32042, "Visit the page first.", {"elicitations": []})


@server.tool()
async def plain(ctx: Context) -> bool:
    return ctx.client_capabilities.elicitation is not None


if __name__ == "__main__":
    if sys.argv[1:]:
        import uvicorn

        uvicorn.run(server.streamable_http_app(), fd=int(sys.argv[1]), log_level="critical")
    else:
        server.run()
