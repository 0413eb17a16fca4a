"""The same tools on each server, each set up at its best."""

import shutil

from support import REPOSITORY, coldcall
from toolchain import python_bin, run

ARGUMENTS = {"query": "a", "limit": 3, "ratio": 0.5, "exact": True, "tags": ["x", "y"]}
TYPED_ARGUMENTS = {"box": {"width": 1, "height": 2}, "colour": "red", "day": "2030-01-31"}
TOOLS_PER_MODULE = 10

FUNCTION = '''
{decorator}
def tool_{number}(query: str, limit: int, ratio: float, exact: bool, tags: list[str]) -> str:
    """Search collection {number} for matching records.

    Args:
        query: What to look for.
        limit: How many to return.
        ratio: The least similarity.
        exact: Whether case matters.
        tags: Only records with these.
    """
    return f"{{query}} {{limit}} {{len(tags)}}"
'''
TYPED = '''
import enum
from dataclasses import dataclass
from datetime import date

from coldcall import tool


@dataclass
class Box:
    width: int
    height: int


class Colour(enum.Enum):
    RED = "red"


@tool
def typed(box: Box, colour: Colour, day: date) -> str:
    """Takes a dataclass, an enum and a date."""
    return f"{box.width} {colour.name} {day.year}"
'''
GUARDED = '''
from coldcall import tool


@tool(rate_limit="100/minute")
def limited() -> str:
    """Counts its calls in the table."""
    return "counted"


@tool(confirm="Go ahead?")
def confirmed() -> None:
    """Seals its state under the stack's secret."""
'''
# Mangum would enter the lifespan for every request, which is slow and which the SDK refuses.
BEHIND_MANGUM = """
import asyncio
from mangum import Mangum

loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
started = asyncio.Event()

async def live():
    async with app.router.lifespan_context(app):
        started.set()
        await asyncio.Event().wait()

lifespan = loop.create_task(live())
loop.run_until_complete(started.wait())
lambda_handler = Mangum(app, lifespan="off")
"""
PEERS = {
    "awslabs": (
        ["awslabs.mcp-lambda-handler==0.1.15"],
        "from awslabs.mcp_lambda_handler import MCPLambdaHandler\nmcp = MCPLambdaHandler('bench')",
        "@mcp.tool()",
        "lambda_handler = mcp.handle_request",
    ),
    "awslabs, sessions": (
        ["awslabs.mcp-lambda-handler==0.1.15"],
        "from awslabs.mcp_lambda_handler import MCPLambdaHandler\n"
        "mcp = MCPLambdaHandler('bench', session_store='sessions')",
        "@mcp.tool()",
        "lambda_handler = mcp.handle_request",
    ),
    "sdk": (
        ["mcp==2.4.1", "mangum==0.22.0"],
        "from mcp.server.mcpserver import MCPServer\nmcp = MCPServer('bench', log_level='ERROR')",
        "@mcp.tool(structured_output=False)",
        "app = mcp.streamable_http_app(json_response=True, stateless_http=True)" + BEHIND_MANGUM,
    ),
    "fastmcp": (
        ["fastmcp==4.2.10", "mangum==0.22.0"],
        "from fastmcp import FastMCP\nmcp = FastMCP('bench')",
        "@mcp.tool(output_schema=None)",
        "app = mcp.http_app(json_response=True, stateless_http=True)" + BEHIND_MANGUM,
    ),
}


def peer(name, count, folder):
    """Returns the interpreter and the handler's module. All tools are in that one module."""
    packages, opening, decorator, closing = PEERS[name]
    python = (
        python_bin(f"bench-{name.partition(',')[0]}", [*packages, "awslambdaric==4.2.3"]) / "python"
    )
    functions = "".join(FUNCTION.format(decorator=decorator, number=n) for n in range(count))
    if (
        "awslabs" not in name
    ):  # They hand a sync function to a thread, and run an async one in place.
        functions = functions.replace("\ndef ", "\nasync def ")
    folder.mkdir()
    (folder / "app.py").write_text(f"{opening}\n{functions}\n{closing}\n")
    run(python, "-m", "compileall", "--invalidation-mode", "unchecked-hash", folder)
    return python, "app"


def is_hidden(number):
    return number % 10 == 9


def ours(count, folder):
    """The real artifact. One tool in ten is for a group that the caller is not in."""
    source = folder.with_name(folder.name + "-source")
    (source / "tools").mkdir(parents=True)
    shutil.copy(REPOSITORY / "template.yaml", source)
    (source / "pyproject.toml").write_text('[project]\nname = "bench"\n')
    for number in range(count):
        decorator = '@tool(groups=["staff"])' if is_hidden(number) else "@tool"
        with (source / f"tools/part_{number // TOOLS_PER_MODULE}.py").open("a") as file:
            file.write("" if number % TOOLS_PER_MODULE else "from coldcall import tool\n")
            file.write(FUNCTION.format(decorator=decorator, number=number))
    if count == 200:
        (source / "tools/typed.py").write_text(TYPED)
        (source / "tools/guarded.py").write_text(GUARDED)
    coldcall(source, "build", "--out", folder, check=True)
    return python_bin("runtime") / "python", "coldcall.handler"
