from typing import Literal

from coldcall import Audio, Message, NotFound, prompt, resource


@resource("docs://readme", cache_seconds=60, cache_scope="public")
def readme() -> str:
    return "Hello"


@resource("docs://logo", mime_type="image/png")
async def logo() -> bytes:
    return b"\x00"


@resource("docs://secret", groups=["staff"])
def secret() -> str:
    return "hush"


@resource("docs://staff/{name}", groups=["staff"])
def staff(name: str) -> str:
    return "hush"


@resource("docs://{+path}")
def page(path: str) -> str | None:
    return None if path == "absent" else path


def ids(typed, arguments):
    return [arguments["status"] + typed]


@resource("orders://{status}/{id}{?tag*,limit}", complete={"id": ids})
def order(status: Literal["open", "paid"], id: int, tag: list[str] = (), limit: int = 5):
    if id == 0:
        raise NotFound("No such order.")
    return [status, id, tag, limit, 1 / (id - 1)]


@resource("ui://chart", meta={"ui": {"prefersBorder": True}})
def chart() -> str:
    return "<html>"


@prompt
def review(code: str, depth: int = 1, tone: Literal["kind", "blunt"] = "kind") -> list:
    """Review code.

    Args:
        code: The code.
    """
    return [f"{code} {depth!r} {tone}", Message("assistant", Audio(b"a", "audio/wav"))]


@prompt(groups=["staff"])
def payroll(name: Literal["ada"]) -> str:
    """Hidden."""
