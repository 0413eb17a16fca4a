import datetime
import tempfile
from pathlib import Path
from typing import Any

from coldcall import Context, ResourceLink, resource, tool

INEXACT = [(1, 2), {1: "a"}, float("nan"), datetime.date.max, b"x", {"a": {1}}, "\ud800"]


@tool
def store(method: str, arguments: list[Any], ctx: Context) -> dict[str, Any]:
    """Any of the store's methods."""
    return {"value": getattr(ctx.store, method)(*arguments)}


@tool
def append(key: str, item: int, ctx: Context) -> dict[str, Any]:
    """Changes the value in place, as people do."""
    return {"value": ctx.store.update(key, lambda items: items.append(item) or items, [])}


@tool
def overtaken(key: str, ctx: Context) -> dict[str, Any]:
    """While it works out a new value, the old one is deleted and another put in its place."""

    def add_one(number: int) -> int:
        if number == 1:
            ctx.store.delete(key)
            ctx.store.put(key, 100)
        return number + 1

    ctx.store.put(key, 1)
    return {"value": ctx.store.update(key, add_one)}


@tool
def inexact(which: int, ctx: Context) -> None:
    """Stores what JSON would change."""
    ctx.store.put("inexact", INEXACT[which])


@tool(background=True)
def later(ctx: Context) -> str:
    """Reads in the worker."""
    return str(ctx.store.get("note"))


@resource("mine://note", cache_seconds=60, cache_scope="public")
def note(ctx: Context) -> str:
    """One user's."""
    return str(ctx.store.get("note"))


@tool
def hand_over(
    name: str, ctx: Context, kind: str = "text", mime_type: str | None = None, seconds: int = 900
) -> ResourceLink:
    """Shares a file."""
    if kind == "path":
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(bytes(range(256)) * 30_000)
            return ctx.share(Path(file.name), name, mime_type, seconds)
    return ctx.share("é,1\r\n" if kind == "text" else b"\xff\x00", name, mime_type, seconds)
