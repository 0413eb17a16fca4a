from pathlib import Path
from typing import Annotated

from msgspec import Meta

from coldcall import prompt, resource, tool

Broken = Annotated[str, Meta(extra_json_schema={"pattern": "("})]


class Engine:
    pass


@tool
def taking(code: Broken):
    """Refused."""


@tool
def giving() -> list[Broken]:
    """Refused."""


@prompt
def asking(code: Broken):
    """Refused."""


@resource("x://{code}")
def reading(code: Broken): ...


@tool(input_schema={"type": "object", "properties": {"path": {}}, "required": ["path"]})
def converting(path: list[Path]):
    """Refused."""


@tool(input_schema={"type": "object"})
def unsent(engine: Engine | None = None):
    """Builds, since no caller is asked for an engine."""
